// A click on a column's heading sorts by it, and a second click turns the order round.
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : !numeric;
    const cell = (row) => row.cells[heading.cellIndex];
    const compare = numeric
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => cell(a).textContent.trim().localeCompare(cell(b).textContent.trim());
    for (const row of [...body.rows].sort(ascending ? compare : (a, b) => compare(b, a))) body.append(row);
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  });
}
