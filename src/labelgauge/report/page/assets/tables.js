// Sorting tables, and showing in the bar which section is in view.

const alphabet = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const byText = (a, b) => direction * alphabet.compare(a.textContent, b.textContent);
  const isBlank = (cell) => !("value" in cell.dataset); // these come last either way
  const byValue = (a, b) => isBlank(a) - isBlank(b) || direction * (a.dataset.value - b.dataset.value) || 0;
  const compare = heading.classList.contains("n") ? byValue : byText;
  const [body, column] = [table.tBodies[0], heading.cellIndex];
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
}

for (const button of document.querySelectorAll(".sheet th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

const sectionWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = document.querySelector(`nav a[href="#${target.id}"]`);
      if (link) link.ariaCurrent = isIntersecting ? "true" : null;
    }
  },
  { rootMargin: "-30% 0px -69.9% 0px" },
);
for (const section of document.querySelectorAll("section")) sectionWatcher.observe(section);
