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
for (const entry of entries) {
  entry.words = wordsOf(`${entry.name} ${entry.classes.join(" ")}`);
  entry.text = entry.words.join("");
  entry.members = new Set(entry.members.map(member => member.toLowerCase()));
}

// Split the search into terms, all of which a subgraph must match. A member's name may have spaces.
function searchTerms() {
  const isMember = text => entries.some(entry => entry.members.has(text.toLowerCase()));
  const split = (text, separator) => isMember(text) ? [text] : text.split(separator).map(part => part.trim()).filter(Boolean);
  const texts = split(view.words.trim(), /[,;]/).flatMap(part => split(part, /\s+/));
  return texts.map(text => ({ text, words: wordsOf(text), isMember: isMember(text) }));
}

// A term that is a member is never taken for part of a word, so the gene MET does not find Metabolism.
function matches(entry, term) {
  if (!term.isMember) return term.words.every(word => entry.text.includes(word));
  return entry.members.has(term.text.toLowerCase()) || entry.words.includes(term.text.toLowerCase());
}

function matchingEntries() {
  const terms = searchTerms();
  const className = fields.predicted.selectedOptions[0]?.dataset.name;
  const hasTrust = entry => view.trust === "low" ? entry.trust < 50 : entry.trust >= Number(view.trust);
  const found = entries.filter(entry =>
    terms.every(term => matches(entry, term))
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
  const quoted = isMember => searchTerms().filter(term => term.isMember === isMember).map(term => `“${term.text}”`).join(" and ");
  if (quoted(true)) conditions.push(`have ${quoted(true)} as a member or as a word of their name`);
  if (quoted(false)) conditions.push(`have ${quoted(false)} in their name or class`);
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
    button.closest("th").ariaSort = button.dataset.sort === view.sort ? direction : null;
  }
  return page;
}

function change(changes) {
  Object.assign(view, changes);
  document.getElementById("cards").innerHTML = show().map(entry => entry.card).join("");
  history.replaceState(view, "");
}

function fillForm() {
  for (const name of ["words", "predicted", "trust"]) fields[name].value = view[name];
  fields.unfamiliar.checked = view.unfamiliar;
}

// A link may lead to a card that is on another page of the list, or that the filters hide.
function showLinkedCard() {
  const linked = entries.find(entry => `#subgraph${entry.number}` === location.hash);
  if (!linked || document.querySelector(location.hash)) return;
  if (!matchingEntries().includes(linked)) {
    Object.assign(view, { words: "", predicted: "", trust: "", unfamiliar: false });
    fillForm();
  }
  change({ start: Math.floor(matchingEntries().indexOf(linked) / pageSize) * pageSize });
  document.querySelector(location.hash).scrollIntoView();
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}

// Break a text into lines of at most so many letters: after a space or an underscore where it has one.
const linesOf = (text, most) => text.match(new RegExp(`.{1,${most - 1}}(?:[\\s_]|$)|.{1,${most}}`, "gsu")) ?? [];

// Return a copy of a picture that stands alone: with longer names, a title, a key, its warnings and a white ground.
function standalone(picture) {
  const copy = picture.cloneNode(true);
  const add = (tag, attributes, text = "") => {
    const element = copy.appendChild(document.createElementNS(copy.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  };
  for (const mark of copy.querySelectorAll("g")) mark.querySelector("text").textContent = shortened(mark.querySelector("title").textContent, 32);
  // A picture can be measured only while it is in the page.
  document.body.append(copy);
  const ring = copy.getBBox();
  const title = linesOf(shortened(picture.dataset.name, 240), 60);
  title.forEach((line, place) => add("text", { y: ring.y - 16 * (title.length - place), "text-anchor": "middle", "font-size": 13, "font-weight": "bold" }, line));
  const key = `${picture.dataset.shown}. Lines are edges. Blue members are for “${shortened(picture.dataset.class, 120)}”, and dashed orange ones are against it. ${picture.dataset.figures}`;
  const warnings = `${picture.dataset.cautions} ${source.dataset.cautions}`.trim();
  const notes = [...linesOf(key, 80).map(line => [line, "normal"]), ...linesOf(warnings, 80).map(line => [line, "bold"])];
  notes.forEach(([line, weight], place) => add("text", { y: ring.y + ring.height + 22 + 14 * place, "text-anchor": "middle", "font-weight": weight }, line));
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
  const name = `${shortened(picture.dataset.name, 100)}.${kind}`;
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
addEventListener("hashchange", showLinkedCard);
addEventListener("beforeprint", () => show(true));
addEventListener("afterprint", () => show());

const isNewVisit = !history.state;
fillForm();
document.body.classList.add("has-script");
change({});
if (isNewVisit) showLinkedCard();
