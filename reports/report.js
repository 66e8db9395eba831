"use strict";
// The page is complete without this: it adds search and filters, and opens folds for links and for printing.
const rows = [...document.querySelectorAll("#actions tbody tr")];
const entries = [...document.querySelectorAll(".entry")];
const search = document.getElementById("search");
const choices = [...document.querySelectorAll("[data-filter]")];

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  rows.forEach((row, index) => {
    const text = `${row.textContent} ${row.dataset.roots}`.toLowerCase();
    const chosen = choices.every((choice) => !choice.value || row.dataset[choice.dataset.filter] === choice.value);
    row.hidden = entries[index].hidden = !(chosen && words.every((word) => text.includes(word)));
  });
  document.getElementById("count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function reveal(hash) {
  const entry = entries.find((each) => `#${encodeURIComponent(each.lastElementChild.id)}` === hash.replace(":", "%3A"));
  if (entry) {
    entry.hidden = false;
    entry.open = true;
    entry.firstElementChild.focus();
    entry.scrollIntoView();
  }
}

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((fold) => (fold.open = true));
});
addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a.action")?.hash ?? ""));
for (const control of [search, ...choices]) {
  control.addEventListener("input", filter);
  control.addEventListener("change", filter);
}
document.getElementById("filters").hidden = false;
filter();
reveal(location.hash);
