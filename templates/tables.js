// Sorting and filtering of tables, and the marker in the side navigation.
"use strict";

const naturalOrder = new Intl.Collator(undefined, { numeric: true }).compare;

// Sorts by the column whose heading is marked.
function sortRows(table) {
  const head = table.querySelector("th[aria-sort]");
  const direction = head.ariaSort === "ascending" ? 1 : -1;
  const compare = (rowA, rowB) => {
    const [a, b] = [rowA.cells[head.cellIndex], rowB.cells[head.cellIndex]];
    if (!("v" in a.dataset)) return direction * naturalOrder(a.textContent, b.textContent);
    // A missing number comes last either way.
    if (!a.dataset.v || !b.dataset.v) return !a.dataset.v - !b.dataset.v;
    return direction * (a.dataset.v - b.dataset.v);
  };
  const isTotal = (row) => row.classList.contains("total");
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((a, b) => isTotal(a) - isTotal(b) || compare(a, b));
  body.replaceChildren(...rows);
}

// Returns a test for texts that hold every word. "m/z 3451.8", "mz3451.8" and "3451.8" are one word.
function matcher(query) {
  const plain = (text) => text.toLowerCase().replace(/\bm\/z[\s=:]*|\bmz[\s=:]*(?=\d)/g, "").replaceAll("−", "-");
  const words = plain(query).split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => plain(text).includes(word));
}

function filterRows(block) {
  const [query, tally] = [block.querySelector("input").value.trim(), block.querySelector("output")];
  const [rows, matches] = [[...block.querySelector("tbody").rows], matcher(query)];
  for (const row of rows) row.hidden = !matches([...row.cells].map((cell) => cell.textContent).join(" "));
  tally.value = query ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  tally.dataset.filter = query;
}

// The styles show that a box scrolls sideways, and to which side.
function watchEdges(box, marked) {
  const mark = () => {
    marked.classList.toggle("more-left", box.scrollLeft > 1);
    marked.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  };
  box.addEventListener("scroll", mark);
  const sizes = new ResizeObserver(mark);
  for (const element of [box, ...box.children]) sizes.observe(element);
}

for (const block of document.querySelectorAll(".table")) {
  const [table, box] = [block.querySelector("table"), block.querySelector(".scroll")];
  for (const button of table.querySelectorAll("th button")) {
    button.addEventListener("click", () => {
      const head = button.parentElement;
      const order = head.ariaSort === "ascending" ? "descending" : "ascending";
      for (const each of head.parentElement.cells) each.ariaSort = each === head ? order : null;
      sortRows(table);
    });
  }
  block.querySelector("input")?.addEventListener("input", () => filterRows(block));
  if (!box) continue;
  watchEdges(box, block);
  // The headings and the first column stay in place, and must not cover what has the focus.
  box.addEventListener("focusin", ({ target }) => {
    const cell = target.closest("th, td");
    if (!cell || !target.matches(":focus-visible")) return;
    const [top, left] = [table.tHead.offsetHeight, cell.parentElement.cells[0].offsetWidth];
    box.style.scrollPadding = `${cell.tagName === "TD" ? top : 0}px 1.5rem 0 ${cell.cellIndex ? left : 0}px`;
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

const contents = document.querySelector("nav ol");
if (contents) watchEdges(contents, contents.parentElement);
contents?.addEventListener("focusin", ({ target }) => {
  if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

const reading = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = document.querySelector(`nav a[href="#${target.id}"]`);
      if (!link) continue;
      link.ariaCurrent = isIntersecting ? "location" : null;
      if (isIntersecting && !contents?.querySelector(":focus-visible")) {
        contents?.scrollTo({ left: link.offsetLeft - (contents.clientWidth - link.offsetWidth) / 2 });
      }
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);
for (const section of document.querySelectorAll("main > section")) reading.observe(section);
