// A click on a column's heading sorts by it, and a second click turns the order round.
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const table = heading.closest("table");
    const numeric = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : !numeric;
    const cell = (group) => group.rows[0].cells[heading.cellIndex];
    const compare = numeric
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => cell(a).textContent.trim().localeCompare(cell(b).textContent.trim());
    for (const group of [...table.tBodies].sort(ascending ? compare : (a, b) => compare(b, a))) table.append(group);
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  });
}

// A row's button shows its things, and the button under a long table shows the rest of its rows.
function expand(button, isOpen) {
  button.setAttribute("aria-expanded", isOpen);
  const things = button.closest("tbody")?.querySelector(".things");
  if (things) things.hidden = !isOpen;
}
for (const button of document.querySelectorAll("[aria-expanded]")) {
  button.addEventListener("click", () => expand(button, button.getAttribute("aria-expanded") === "false"));
}

for (const shape of document.querySelectorAll(".map [data-code]")) {
  shape.addEventListener("click", () => {
    const group = document.querySelector(`#products tbody[data-code="${shape.dataset.code}"]`);
    if (!group.offsetHeight) expand(group.closest(".card").querySelector(".more"), true);
    expand(group.querySelector("button"), true);
    group.querySelector("button").focus();
    group.scrollIntoView({ block: "nearest" });
  });
}
