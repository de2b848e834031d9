const source = document.getElementById("entries");
const entries = JSON.parse(source.textContent);
const pageSize = Number(source.dataset.pageSize);
const form = document.querySelector("form");
const fields = form.elements;
const sortButtons = [...document.querySelectorAll("[data-sort]")];
const [previousButton, nextButton] = document.querySelectorAll("[data-turn]");
const collator = new Intl.Collator("en", { numeric: true });

// All that decides what is shown. It is kept in the browser's history, so that Back returns to the same list.
const view = { words: "", predicted: "", trust: "", unfamiliar: false, sort: "", descending: false, start: 0, ...history.state };

// Letter case and punctuation don't count, so "G2M checkpoint" finds HALLMARK_G2M_CHECKPOINT.
const wordsOf = text => text.normalize("NFKC").toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
for (const entry of entries) entry.text = wordsOf(`${entry.name} ${entry.classes.join(" ")}`).join("");

function matchingEntries() {
  const query = view.words.trim().toLowerCase();
  const words = wordsOf(query);
  const className = fields.predicted.selectedOptions[0]?.dataset.name;
  const hasWords = entry => words.every(word => entry.text.includes(word)) || entry.members.some(member => member.toLowerCase() === query);
  const hasTrust = entry => view.trust === "low" ? entry.trust < 50 : entry.trust >= Number(view.trust);
  const found = entries.filter(entry =>
    hasWords(entry)
    && (className === undefined || entry.classes.includes(className))
    && (!view.trust || hasTrust(entry))
    && (!view.unfamiliar || entry.unfamiliar));
  if (!view.sort) return found;
  const compare = (first, second) => typeof first === "number" ? first - second : collator.compare(first, second);
  return found.sort((first, second) => (view.descending ? -1 : 1) * compare(first[view.sort], second[view.sort]));
}

function describe(found) {
  const count = number => number.toLocaleString("en");
  const conditions = [];
  if (view.words.trim()) conditions.push(`match “${view.words.trim()}”`);
  if (view.predicted) conditions.push(`have the class “${fields.predicted.selectedOptions[0]?.dataset.name}”`);
  if (view.trust) conditions.push(`have a trust of ${fields.trust.selectedOptions[0].text}`);
  if (view.unfamiliar) conditions.push("are unfamiliar");
  if (!conditions.length) return entries.length === 1 ? "There is 1 subgraph." : `There are ${count(entries.length)} subgraphs.`;
  return `Only subgraphs that ${conditions.join(" and ")} are listed: ${count(found.length)} of ${count(entries.length)}.`;
}

// The table has one page of rows on a screen, and all that match on paper.
function show(onPaper = false) {
  const found = matchingEntries();
  if (view.start >= found.length) view.start = 0;
  const page = found.slice(view.start, view.start + pageSize);
  const range = page.length < found.length ? `${view.start + 1} to ${view.start + page.length}` : "";
  document.querySelector("tbody").innerHTML = (onPaper ? found : page).map(entry => entry.row).join("");
  document.getElementById("status").textContent = describe(found) + (range && !onPaper ? ` This page has ${range}.` : "");
  document.getElementById("cards-status").textContent = range && `These are subgraphs ${range} of the table's ${found.length}.`;
  previousButton.hidden = nextButton.hidden = !range;
  previousButton.ariaDisabled = view.start === 0;
  nextButton.ariaDisabled = view.start + pageSize >= found.length;
  for (const button of sortButtons) {
    const direction = view.descending ? "descending" : "ascending";
    button.parentElement.ariaSort = button.dataset.sort === view.sort ? direction : null;
  }
  return page;
}

function change(changes) {
  Object.assign(view, changes);
  document.getElementById("cards").innerHTML = show().map(entry => entry.card).join("");
  history.replaceState(view, "");
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// Return a copy of a picture that stands alone: with whole names, a title, a key and a white ground.
function standalone(picture) {
  const copy = picture.cloneNode(true);
  const add = (tag, attributes, text = "") => {
    const element = copy.appendChild(document.createElementNS(copy.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  };
  for (const mark of copy.querySelectorAll("g")) mark.querySelector("text").textContent = mark.querySelector("title").textContent;
  // A picture can be measured only while it is in the page.
  document.body.append(copy);
  const ring = copy.getBBox();
  add("text", { y: ring.y - 14, "text-anchor": "middle", "font-size": 13, "font-weight": "bold" }, picture.dataset.name);
  const key = `Blue members are for “${picture.dataset.class}”, and dashed orange ones are against it.`;
  add("text", { y: ring.y + ring.height + 22, "text-anchor": "middle" }, `${picture.dataset.shown}. Lines are edges.`);
  add("text", { y: ring.y + ring.height + 36, "text-anchor": "middle" }, key);
  const cautions = picture.dataset.cautions.trim();
  if (cautions) add("text", { y: ring.y + ring.height + 50, "text-anchor": "middle", "font-weight": "bold" }, cautions);
  const box = copy.getBBox();
  copy.remove();
  const frame = { x: box.x - 12, y: box.y - 12, width: Math.ceil(box.width) + 24, height: Math.ceil(box.height) + 24 };
  copy.prepend(add("rect", { ...frame, fill: "#fff" }));
  copy.setAttribute("viewBox", Object.values(frame).join(" "));
  copy.setAttribute("width", frame.width);
  copy.setAttribute("height", frame.height);
  return new XMLSerializer().serializeToString(copy);
}

async function savePicture(picture, kind) {
  const name = `${picture.dataset.name}.${kind}`;
  const text = standalone(picture);
  if (kind === "svg") return download(name, new Blob([text], { type: "image/svg+xml" }));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  // Five pixels a unit give at least 300 dots an inch at a width of 12 cm.
  const canvas = Object.assign(document.createElement("canvas"), { width: 5 * image.width, height: 5 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob(blob => download(name, blob));
}

form.onsubmit = event => event.preventDefault();
form.oninput = ({ target }) => change({ [target.name]: target.type === "checkbox" ? target.checked : target.value, start: 0 });
for (const button of [previousButton, nextButton]) {
  button.onclick = () => {
    if (button.ariaDisabled !== "true") change({ start: view.start + button.dataset.turn * pageSize });
  };
}
for (const button of sortButtons) {
  const sort = button.dataset.sort;
  // Numbers start with the largest, and names with A.
  const startsDescending = typeof entries[0][sort] === "number";
  button.onclick = () => change({ sort, descending: sort === view.sort ? !view.descending : startsDescending, start: 0 });
}
document.getElementById("save-rows").onclick = () => {
  const lines = matchingEntries().map(entry => entry.csv);
  download("selected-subgraphs.csv", new Blob([source.dataset.csvHeader, ...lines], { type: "text/csv" }));
};
document.getElementById("cards").onclick = ({ target }) => {
  if (target.dataset.save) savePicture(target.closest("figure").querySelector("svg"), target.dataset.save);
};
// A link within the page starts a new entry of the history. This event comes at once, and "hashchange" only later.
addEventListener("popstate", () => history.replaceState(view, ""));
addEventListener("beforeprint", () => show(true));
addEventListener("afterprint", () => show());

for (const name of ["words", "predicted", "trust"]) fields[name].value = view[name];
fields.unfamiliar.checked = view.unfamiliar;
document.body.classList.add("has-script");
change({});
