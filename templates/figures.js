// Draws each figure as it scrolls into view.
"use strict";

const GEL_COLUMNS = 1200;
const PHONE_PX = 390;
const DOUBLE_CLICK_MS = 350;
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  typesetMath: false,
  showTips: false,
  doubleClickDelay: DOUBLE_CLICK_MS,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
};
// On a touch screen a drag scrolls the page, until the reader picks a tool.
const touch = matchMedia("(pointer: coarse)").matches;

// Plotly reads tags and entities in every label.
const asText = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// The picture is asked for at once, so that it is there if the page is printed without scrolling.
const gelData = JSON.parse(document.getElementById("gel-data")?.textContent ?? "null");
const gelImage = gelData && Object.assign(new Image(), { src: gelData.picture });

function gelPixels() {
  const { width, height } = gelImage;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(gelImage, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

// The gel between two m/z values, on even steps that are each as dark as their darkest point.
// A pixel holds twice its darkness, plus one at a detected peak.
function gelView({ mz, names, rgba }, range, peakValue, columns) {
  const low = Math.max(Math.min(...range), mz[0]);
  const high = Math.max(Math.min(Math.max(...range), mz.at(-1)), low + 1e-3);
  const step = (high - low) / columns;
  const nearest = [];
  for (let column = 0, point = 0; column <= columns; column++) {
    while (point < mz.length - 1 && (mz[point] + mz[point + 1]) / 2 < low + column * step) point++;
    nearest.push(point);
  }
  const z = names.map((_, row) =>
    Array.from({ length: columns }, (_, column) => {
      const end = Math.max(nearest[column + 1], nearest[column] + 1);
      let darkest = 0;
      for (let point = nearest[column]; point < end; point++) {
        const pixel = rgba[4 * (row * mz.length + point)];
        darkest = Math.max(darkest, peakValue && pixel & 1 ? peakValue : pixel >> 1);
      }
      return darkest;
    }),
  );
  return { z, x0: low + step / 2, dx: step, text: names.map((name) => Array(columns).fill(asText(name))) };
}

// Plotly's tools would each be a Tab stop, and the keys do what they do.
function skipTools(plot) {
  for (const tool of plot.querySelectorAll(".modebar-btn")) tool.tabIndex = -1;
}

// Where a zoom brings labels together, the less important give way.
function hideCollidingLabels(plot) {
  const shown = [];
  for (const label of plot.querySelectorAll(".annotation")) {
    const box = label.querySelector("text")?.getBoundingClientRect();
    if (!box || !plot.layout.annotations[label.dataset.index].showarrow) continue;
    const meets = (other) =>
      box.left < other.right && other.left < box.right && box.top + 2 < other.bottom && other.top + 2 < box.bottom;
    const fits = !shown.some(meets);
    label.style.visibility = fits ? "" : "hidden";
    if (fits) shown.push(box);
  }
}

// Returns the same stretch of one range as `part` is of another.
function rescaled(part, [fromLow, fromHigh], [toLow, toHigh]) {
  return part.map((value) => toLow + ((value - fromLow) / (fromHigh - fromLow)) * (toHigh - toLow));
}

// Draws into `plot`, in place of what it showed, and zoomed as that was.
// Unless Plotly is busy, a first drawing is done on return.
function showPlot(plot, data, layout) {
  const [before, homeBefore] = [plot.layout, plot.home];
  Object.assign(layout, {
    font: { family: getComputedStyle(plot).fontFamily, size: 11.5, color: "#22272e" },
    // The top margin is the toolbar's, so that it covers no data.
    margin: { l: 52, r: 10, t: 30, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    modebar: { bgcolor: "#fff", color: "#7b838c", activecolor: "#22272e" },
    showlegend: false,
    hovermode: "closest",
    dragmode: touch ? false : "zoom",
  });
  Plotly.purge(plot);
  return Plotly.newPlot(plot, data, layout, CONFIG).then(() => {
    const home = { "xaxis.range": [...layout.xaxis.range], "yaxis.range": [...layout.yaxis.range] };
    const tidy = () => [skipTools, hideCollidingLabels].forEach((step) => step(plot));
    tidy();
    plot.on("plotly_afterplot", tidy).on("plotly_relayout", tidy);
    Object.assign(plot, { home, onkeydown: (event) => steer(plot, home, event) });
    const zoomed = Object.keys(homeBefore ?? {})
      .map((name) => [name, before[name.split(".")[0]].range])
      .filter(([name, range]) => String(range) !== String(homeBefore[name]))
      .map(([name, range]) => [name, rescaled(range, homeBefore[name], home[name])]);
    if (zoomed.length) return Plotly.relayout(plot, Object.fromEntries(zoomed));
  });
}

async function draw(plot) {
  const { data, layout, phoneLabels } = JSON.parse(plot.nextElementSibling.textContent);
  if (phoneLabels.length && plot.clientWidth < PHONE_PX) layout.annotations = phoneLabels;
  for (const trace of data.filter((trace) => trace.meta?.rows)) {
    const { rows, columns } = trace.meta;
    trace.text = rows.map((row) => columns.map((column) => `${row}<br>${column}`));
  }
  const gelTrace = data.find((trace) => trace.meta?.gel);
  await (gelTrace ? drawGel(plot, data, layout, gelTrace) : showPlot(plot, data, layout));
  plot.dataset.drawn = "";
}

async function drawGel(plot, data, layout, trace) {
  if (!gelImage.complete) await gelImage.decode();
  gelData.rgba ??= gelPixels();
  // No more columns than pixels, or the browser would drop some when it shrinks the picture.
  const columns = () =>
    Math.min(GEL_COLUMNS, Math.round(devicePixelRatio * Math.max(100, plot.clientWidth - 180)));
  const view = (range) => gelView(gelData, range, trace.meta.peak, columns());
  Object.assign(trace, view(layout.xaxis.range));
  await showPlot(plot, data, layout);
  plot.on("plotly_relayout", () => {
    const { z, x0, dx, text } = view(plot.layout.xaxis.range);
    Plotly.restyle(plot, { z: [z], text: [text], x0, dx }, data.indexOf(trace));
  });

  // A click chooses the row's spectrum, unless it turns out to be half of a double click.
  let choosing;
  plot.on("plotly_doubleclick", () => clearTimeout(choosing));
  plot.on("plotly_click", ({ points: [{ y }], event }) => {
    clearTimeout(choosing);
    const chosen = new CustomEvent("gelrow", { detail: gelData.names[y] });
    if (!(event.detail > 1)) choosing = setTimeout(() => dispatchEvent(chosen), DOUBLE_CLICK_MS);
  });
}

function steer(plot, home, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [low, high] = plot.layout.xaxis.range;
  const quarter = (high - low) / 4;
  const range = {
    "+": [low + quarter, high - quarter],
    "=": [low + quarter, high - quarter],
    "-": [low - 2 * quarter, high + 2 * quarter],
    ArrowLeft: [low - quarter, high - quarter],
    ArrowRight: [low + quarter, high + quarter],
  }[event.key];
  if (!range && event.key !== "0") return;
  event.preventDefault();
  Plotly.relayout(plot, range ? { "xaxis.range": range } : structuredClone(home));
}

const plots = [...document.querySelectorAll("main .plot")];
const started = new Set();

function drawOnce(plot) {
  if (started.has(plot)) return;
  started.add(plot);
  draw(plot);
}

const approaching = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)),
  { rootMargin: "400px" },
);
for (const plot of plots) approaching.observe(plot);

addEventListener("beforeprint", () => {
  for (const key of document.querySelectorAll("details.key")) key.open = true;
  plots.forEach(drawOnce);
  // With a view box, a plot that was drawn for the screen scales to the paper.
  for (const svg of document.querySelectorAll("main .main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
});
addEventListener("afterprint", () => {
  for (const svg of document.querySelectorAll("main .main-svg")) svg.removeAttribute("viewBox");
});
