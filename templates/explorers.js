// Shows any feature or spectrum that a reader chooses. report/explorer_data.py supplies the data.
"use strict";

const [INK, GREY, PALE, GREEN, ORANGE] = ["#22272e", "#7b838c", "#c3c8ce", "#00a651", "#e08a00"];
const CLOSE_UP_POINTS = 25;
const explorer = document.getElementById("explorer");
const part = (selector) => explorer.querySelector(selector);
const [itemChoice, comparisonChoice] = explorer.querySelectorAll("select");
const find = part("[name=find]");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const counted = (n) => n.toLocaleString("en");
const digits = new Intl.NumberFormat("en", { minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const rounded = (value) => (isNaN(value) ? "not detected" : digits.format(value).replace("-", "−"));

// These two undo report/packing.py.
async function unpack(text, Numbers = Float32Array) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const size = Numbers.BYTES_PER_ELEMENT;
  const count = planes.length / size;
  return new Numbers(planes.map((_, i) => planes[(i % size) * count + Math.floor(i / size)]).buffer);
}

async function unpackCurve({ low, unit, steps }) {
  let level = 0;
  return Array.from(await unpack(steps, Uint16Array), (step) => {
    level += step % 2 ? -(step + 1) / 2 : step / 2;
    return low + unit * level ** 2;
  });
}

function axis(title, more) {
  const look = { linecolor: GREY, tickcolor: GREY, ticks: "outside", ticklen: 4, showline: true };
  const plain = { type: "linear", automargin: true, showgrid: false, zeroline: false, exponentformat: "none" };
  return { title: { text: title, standoff: 6, font: { size: 12 } }, ...look, ...plain, ...more };
}

function line(x, y, color, width, name) {
  const hover = name ? { text: asText(name), hoverinfo: "x+y+text" } : { hoverinfo: "skip" };
  return { x: [...x], y: [...y], mode: "lines", line: { color, width }, ...hover };
}

function showKey(kind, entries) {
  const spans = entries.map(([name, colour, isDot]) => {
    const sign = element("i", isDot ? { textContent: "●" } : { className: "line" });
    sign.style.color = colour;
    const span = element("span");
    span.append(sign, name);
    return span;
  });
  part(`[data-kind=${kind}] .key`).replaceChildren(...spans);
}

// A value that was not detected counts as the lowest.
function median(values) {
  const sorted = Float64Array.from(values, (value) => (isNaN(value) ? -Infinity : value)).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// A strip of points for each side of the comparison, and pale ones for the other samples.
function showValues(data, valueAxis, values, [first, second]) {
  const strips = new Map();
  for (const name of [first, second].filter(Boolean)) strips.set(`group ${name}`, { name, samples: [] });
  // Of many groups, each is compared either with the reference or with all others pooled.
  const againstOneGroup = data.lanes.some((lane) => lane.isGroup && lane.name === first);
  const stripOfLane = data.lanes.map((lane) => {
    const merged = lane.isGroup && !data.inPairs && lane.name !== first && lane.name !== second;
    const name = merged ? (againstOneGroup ? "the other groups" : first) : lane.name;
    const key = lane.isGroup ? `group ${name}` : name;
    const isCompared = !second || (lane.isGroup && (name === first || name === second));
    if (!strips.has(key)) strips.set(key, { name, samples: [] });
    const colour = !isCompared ? PALE : merged ? GREY : lane.colour;
    return Object.assign(strips.get(key), { colour, symbol: merged ? "circle" : lane.symbol });
  });
  data.laneOfSample.forEach((lane, sample) => stripOfLane[lane].samples.push(sample));
  const rows = [...strips.values()];
  const traces = rows.map(({ samples, colour, symbol }, row) => ({
    x: samples.map((sample) => values[sample]),
    // Steps of the golden ratio spread the points evenly over their strip.
    y: samples.map((_, i) => row + 0.6 * (((0.5 + i * 0.618034) % 1) - 0.5)),
    text: samples.map((sample) => `${asText(data.samples[sample])}: ${rounded(values[sample])}`),
    mode: "markers",
    marker: { color: colour, symbol, size: values.length > 600 ? 4 : 7, opacity: 0.85 },
    hoverinfo: "text",
  }));
  const middles = traces.map(({ x }) => median(x)).flatMap((middle) => (isFinite(middle) ? [middle, middle, null] : [null, null, null]));
  const bars = line(middles, rows.flatMap((_, row) => [row - 0.4, row + 0.4, null]), INK, 2);
  const unseen = traces.map(({ x }) => x.filter(Number.isNaN).length).map((n) => (n ? `<br>${counted(n)} not detected` : ""));
  const short = (name) => (name.length > 20 ? `${name.slice(0, 10)}…${name.slice(-9)}` : name);
  const names = { tickvals: [...rows.keys()], ticktext: rows.map(({ name }, row) => asText(short(name)) + unseen[row]) };
  const yaxis = axis("", { range: [rows.length - 0.4, -0.6], ...names });
  return showPlot(part(".values"), [...traces, bars], { xaxis: valueAxis, yaxis });
}

function showAgainstNumber({ number, samples }, valueAxis, values) {
  const text = samples.map((name, sample) => `${asText(name)}: ${rounded(values[sample])}`);
  const marker = { color: INK, size: values.length > 600 ? 4 : 7, opacity: 0.7 };
  const trace = { x: number.values, y: [...values], text, mode: "markers", marker, hoverinfo: "text" };
  return showPlot(part(".values"), [trace], { xaxis: axis(asText(number.title)), yaxis: valueAxis });
}

function showCloseUp(data, [mz, width, reach], heights, [first, second]) {
  const x = Array.from({ length: CLOSE_UP_POINTS }, (_, i) => mz + reach * ((2 * i) / (CLOSE_UP_POINTS - 1) - 1));
  const row = (n) => heights.subarray(n * CLOSE_UP_POINTS, (n + 1) * CLOSE_UP_POINTS);
  const [behind, inFront, key] = [[], [], []];
  data.curves.forEach(({ name, colour }, n) => {
    const isCompared = !second || name === first || name === second;
    if (isCompared) key.push([name, colour]);
    if (!data.inPairs) {
      (isCompared ? inFront : behind).push(line(x, row(n), isCompared ? colour : PALE, isCompared ? 2 : 1, name));
    } else if (isCompared) {
      const outline = line([...x, ...[...x].reverse()], [...row(3 * n), ...[...row(3 * n + 2)].reverse()], colour, 0);
      behind.push({ ...outline, fill: "toself", fillcolor: colour, opacity: 0.18 });
      inFront.push(line(x, row(3 * n + 1), colour, 2, name));
    }
  });
  showKey("feature", data.inPairs ? key : [...key, ["each other group", PALE]]);
  const strip = { x0: mz - width / 2, x1: mz + width / 2, y0: 0, y1: 1, yref: "paper" };
  return showPlot(part(".close-up"), [...behind, ...inFront], {
    xaxis: axis("m/z", { range: [x[0], x.at(-1)], tickformat: "~f" }),
    yaxis: axis("Intensity", { rangemode: "tozero" }),
    shapes: [{ type: "rect", layer: "below", fillcolor: "#eceef1", line: { width: 1, color: GREY, dash: "dot" }, ...strip }],
  });
}

function listValues(data, values) {
  const rows = document.createDocumentFragment();
  for (const sample of values.keys()) {
    const words = [data.samples[sample], data.number?.values[sample] ?? data.lanes[data.laneOfSample[sample]].name];
    const value = element("td", { textContent: rounded(values[sample]) });
    value.dataset.v = isNaN(values[sample]) ? "" : values[sample];
    const row = rows.appendChild(element("tr"));
    row.append(...words.map((textContent) => element("td", { className: "t", textContent })), value);
  }
  part("tbody").replaceChildren(rows);
  sortRows(part("table"));
  filterRows(part(".table"));
}

async function showFeature(data, index) {
  data.numbers ??= await Promise.all([data.values, data.closeUps].filter(Boolean).map((text) => unpack(text)));
  const [values, heights] = data.numbers.map((all) => {
    const size = all.length / data.items.length;
    return all.subarray(index * size, (index + 1) * size);
  });
  const feature = data.items[index];
  const sides = data.comparisons[comparisonChoice.selectedIndex] ?? [];
  const statistics = feature.statistics[Math.max(0, comparisonChoice.selectedIndex)];
  part(".found").textContent = feature.label + (statistics ? `${sides.length ? `, ${sides[1]} against ${sides[0]}` : ""}: ${statistics}.` : "");
  listValues(data, values);
  const logarithmic = { type: "log", minorloglabels: "complete", nticks: 4, tickangle: 0 };
  const valueAxis = feature.isSkewed ? axis("Feature value (log scale)", logarithmic) : axis("Feature value");
  const show = data.number ? showAgainstNumber : showValues;
  await Promise.all([show(data, valueAxis, values, sides), heights && showCloseUp(data, data.places[index], heights, sides)]);
}

async function showSpectrum(data, index) {
  const spectrum = data.items[index];
  const [peaksMz, heights] = await Promise.all([unpack(spectrum.peaksMz), unpack(spectrum.peakHeights)]);
  const [traces, key] = [[], [["peak", GREEN, true]]];
  if (spectrum.raw) {
    traces.push(line(await unpack(data.mz), await unpackCurve(spectrum.raw), INK, 0.8, "as measured"));
  } else {
    const sticks = [...peaksMz].flatMap((mz) => [mz, mz, null]);
    traces.push(line(sticks, [...heights].flatMap((height) => [0, height, null]), INK, 1));
  }
  if (spectrum.background) {
    traces.push(line(await unpack(data.backgroundMz), await unpackCurve(spectrum.background), ORANGE, 1.5, "background"));
    key.unshift(["background", ORANGE]);
  }
  const hovertemplate = "peak at m/z %{x:.2f}<extra></extra>";
  traces.push({ x: [...peaksMz], y: [...heights], mode: "markers", marker: { color: GREEN, size: 5 }, hovertemplate });
  showKey("spectrum", key);
  const peaks = `${counted(peaksMz.length)} ${peaksMz.length === 1 ? "peak" : "peaks"}`;
  part(".found").textContent = `${spectrum.label} (${spectrum.lane}) has ${peaks}. ${new Map(data.notes).get(spectrum.key) ?? ""}`.trim();
  const xaxis = axis("m/z", { range: [...data.range], tickformat: "~f" });
  await showPlot(part(".spectrum"), traces, { xaxis, yaxis: axis("Intensity (a.u.)") });
}

const KINDS = {
  feature: { title: "Look at a feature", choice: "Feature", plural: "features", show: showFeature },
  spectrum: { title: "Look at a spectrum", choice: "Spectrum", plural: "spectra", show: showSpectrum },
};
let carried;
let kind;
let whyNotDrawn;
// Choices are drawn one after another, so that the last one made is the one left showing.
let drawing = Promise.resolve();

function showChoice() {
  delete explorer.dataset.drawn;
  const next = async () => {
    if ("drawn" in explorer.dataset) return;
    const chosen = itemChoice.value;
    for (const body of explorer.querySelectorAll("[data-kind]")) body.hidden = body.dataset.kind !== kind || !chosen;
    if (chosen) await KINDS[kind].show(carried[kind], +chosen);
    else part(".found").textContent = find.value ? `No ${kind} matches “${find.value}”.` : whyNotDrawn;
    if (chosen === itemChoice.value) explorer.dataset.drawn = "";
  };
  drawing = drawing.then(next, next);
}

// Offers the items that match the filter. The one with this index stays chosen, if it is among them.
function listItems(chosen) {
  const matches = matcher(find.value);
  const options = (carried[kind]?.items ?? []).map((item, index) => new Option(item.label, index));
  const offered = options.filter((option) => matches(option.text));
  itemChoice.replaceChildren(...offered.sort((a, b) => naturalOrder(a.text, b.text)));
  if (offered.includes(options[chosen])) itemChoice.value = chosen;
}

function explore(chosenKind, key, ...sides) {
  carried ??= JSON.parse(document.getElementById("explorer-data").textContent);
  kind = chosenKind;
  const { title, choice, plural } = KINDS[kind];
  const { items, total, comparisons = [], notDrawn = [], notes = [] } = carried[kind] ?? { items: [], total: 0 };
  const notCarried = `This ${kind} is not among those that the page carries. ${new Map(notes).get(key) ?? ""}`;
  whyNotDrawn = new Map(notDrawn).get(key) ?? notCarried;
  part("h2").textContent = title;
  itemChoice.previousElementSibling.textContent = choice;
  find.value = "";
  listItems();
  if (key !== undefined) itemChoice.value = items.findIndex((item) => item.key === key);
  // A zoom is kept from one item to the next, but not from one opening to the next.
  for (const plot of explorer.querySelectorAll(".plot")) delete plot.home;
  comparisonChoice.replaceChildren(...comparisons.map(([first, second]) => new Option(`${second} against ${first}`)));
  comparisonChoice.selectedIndex = Math.max(0, comparisons.findIndex((pair) => pair.every((side, i) => side === sides[i])));
  comparisonChoice.parentElement.hidden = comparisons.length < 2;
  const which = kind === "feature" ? "the leading ones" : "spread evenly over the study";
  part(".limit").textContent =
    items.length < total ? `To stay small, the page carries ${counted(items.length)} of the ${counted(total)} ${plural}, ${which}.` : "";
  if (!explorer.open) {
    history.pushState({ explorer: true }, "");
    explorer.showModal();
  }
  showChoice();
}

for (const body of explorer.querySelectorAll("[data-kind]")) {
  const link = element("a", { href: "#explorer", textContent: KINDS[body.dataset.kind].title });
  link.dataset.opens = JSON.stringify([body.dataset.kind]);
  document.querySelector("nav ol")?.appendChild(element("li", { className: "tool" })).append(link);
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-opens]");
  if (!link) return;
  event.preventDefault();
  explore(...JSON.parse(link.dataset.opens));
});
addEventListener("gelrow", (event) => explore("spectrum", event.detail));
for (const choice of [itemChoice, comparisonChoice]) choice.addEventListener("change", showChoice);
find.addEventListener("input", () => {
  listItems(itemChoice.value);
  showChoice();
});
// The open window is one step in the browser's history, so that Back closes it.
addEventListener("popstate", () => history.state?.explorer || explorer.close());
explorer.addEventListener("close", () => history.state?.explorer && !explorer.open && history.back());
part(".close").addEventListener("click", () => explorer.close());
for (const button of explorer.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => {
    const count = itemChoice.length || 1;
    itemChoice.selectedIndex = (itemChoice.selectedIndex + count + +button.dataset.step) % count;
    showChoice();
  });
}
