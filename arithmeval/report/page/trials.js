"use strict";
// A model's words only ever reach the page through textContent.
const COLUMNS = [
  "problem", "run", "arm", "distribution", "operator", "expected", "answer", "outcome", "cause",
];
const NUMERIC = ["problem", "expected", "answer"];
const CONVERSATION = COLUMNS.length;
const PAGE = 50;
const LONGEST_CELL = 40;

const byId = (id) => document.getElementById(id);
const trials = JSON.parse(byId("data").textContent);
const valuesOf = (column) => [...new Set(trials.map((trial) => trial[column]))].sort();
const columns = [...COLUMNS.keys()].filter(
  (column) => COLUMNS[column] !== "run" || valuesOf(column).length > 1,
);
const chosen = new Map();
let matching = [];
let shown = 0;

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function addRow(trial) {
  const row = add(byId("rows"), "tr");
  const opener = add(add(row, "td"), "button", trial[0]);
  for (const column of columns.slice(1)) {
    const text = trial[column];
    add(row, "td", text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text);
  }
  let opened = null;
  opener.setAttribute("aria-expanded", "false");
  opener.addEventListener("click", () => {
    if (opened) {
      opened.remove();
      opened = null;
    } else {
      opened = document.createElement("tr");
      const cell = add(opened, "td");
      cell.colSpan = columns.length;
      add(cell, "pre", trial[CONVERSATION]);
      row.after(opened);
    }
    opener.setAttribute("aria-expanded", String(Boolean(opened)));
  });
  return opener;
}

function showMore() {
  const openers = matching.slice(shown, shown + PAGE).map(addRow);
  shown += openers.length;
  const [some, all] = [matching.length, trials.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = `${some} of ${all} trials match; ${shown} shown.`;
  byId("more").hidden = shown === matching.length;
  return openers[0];
}

function filter() {
  const words = byId("search").value.trim().toLowerCase();
  const wanted = [...chosen].filter(([, select]) => select.value);
  matching = trials.filter(
    (trial) =>
      wanted.every(([column, select]) => trial[column] === select.value) &&
      (!words || trial.some((text) => text.toLowerCase().includes(words))),
  );
  shown = 0;
  byId("rows").replaceChildren();
  showMore();
}

function sortBy(column, header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of byId("head").children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const read = NUMERIC.includes(COLUMNS[column]) ? parseFloat : String;
  const keys = new Map(trials.map((trial) => [trial, read(trial[column])]));
  trials.sort((one, other) => {
    // Empty cells go last in either direction.
    const empty = (one[column] === "") - (other[column] === "");
    const [a, b] = [keys.get(one), keys.get(other)];
    return empty || direction * ((a > b) - (a < b));
  });
  filter();
}

for (const column of columns) {
  const name = COLUMNS[column];
  const header = add(byId("head"), "th");
  add(header, "button", name).addEventListener("click", () => sortBy(column, header));
  if (!NUMERIC.includes(name)) {
    const select = add(add(byId("filters"), "label", name), "select");
    select.name = name;
    select.add(new Option("all", ""));
    for (const value of valuesOf(column).filter(Boolean)) select.add(new Option(value, value));
    select.addEventListener("change", filter);
    chosen.set(column, select);
  }
}
byId("search").addEventListener("input", filter);
byId("more").addEventListener("click", () => showMore().focus());
filter();
