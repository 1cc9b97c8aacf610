// Sorting and filtering of tables, and the marker in the side navigation.
"use strict";

const naturalOrder = new Intl.Collator(undefined, { numeric: true }).compare;

function sortRows(table, head) {
  const direction = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentElement.cells) other.ariaSort = null;
  head.ariaSort = direction > 0 ? "ascending" : "descending";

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

function filterRows(table, text, tally) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const content = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => content.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  tally.value = words.length ? `${shown} of ${rows.length} rows` : "";
  tally.dataset.filter = text.trim();
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  for (const button of table.querySelectorAll("th button")) {
    button.addEventListener("click", () => sortRows(table, button.parentElement));
  }
  block.querySelector("input")?.addEventListener("input", (event) => {
    filterRows(table, event.target.value, block.querySelector("output"));
  });
}

const reading = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = document.querySelector(`nav a[href="#${target.id}"]`);
      if (link) link.ariaCurrent = isIntersecting ? "location" : null;
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);
for (const section of document.querySelectorAll("main > section")) reading.observe(section);
