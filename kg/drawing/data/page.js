// `objects` maps each drawn object's handle to its facts, and to the handles of its inputs.
const all = (selector) => [...document.querySelectorAll(selector)];
const details = document.getElementById("details");
let held = null;

const mergedInto = (handle) => Object.keys(objects).filter((other) => objects[other].inputs.includes(handle));
const withInputs = (handle) => [handle, ...(objects[handle]?.inputs ?? []).flatMap(withInputs)];
const withMerges = (handle) => [handle, ...mergedInto(handle).flatMap(withMerges)];

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function addTable(rows) {
  const table = add(details, "table");
  for (const cells of rows) {
    const row = add(table, "tr");
    for (const cell of cells) add(row, "td", cell);
  }
}

function describe(handle) {
  const { label, where, facts } = objects[handle];
  add(add(details, "h2", label), "small", where);
  for (const merged of withMerges(handle).map((other) => objects[other])) {
    if (!merged.merge.length) continue;
    add(details, "h3", merged === objects[handle] ? "Merged from" : `Merged into ${merged.label} (${merged.where})`);
    addTable(merged.merge);
  }
  addTable(facts);
}

// Lights up some objects, with all that they were merged with.
function light(handles) {
  const lit = new Set(handles.flatMap(withMerges).flatMap(withInputs));
  document.body.classList.toggle("focused", lit.size > 0);
  const near = new Set();
  for (const relation of all("[data-ends]")) {
    const ends = relation.dataset.ends.split(" ");
    const isLit = handles.length > 1 ? ends.every((end) => lit.has(end)) : ends.some((end) => lit.has(end));
    relation.classList.toggle("lit", isLit);
    if (isLit) ends.forEach((end) => near.add(end));
  }
  for (const item of all("[data-object]")) {
    item.classList.toggle("lit", lit.has(item.dataset.object));
    item.classList.toggle("near", near.has(item.dataset.object));
    item.classList.toggle("chosen", handles.includes(item.dataset.object));
  }
  details.replaceChildren();
  handles.filter((handle) => handle in objects).forEach(describe);
}

function handlesAt(target) {
  const found = target.closest("[data-object], [data-ends]");
  return found ? [...new Set((found.dataset.object ?? found.dataset.ends).split(" "))] : [];
}

function showBoxes() {
  const side = document.querySelector("[name=side]:checked").value;
  for (const layer of all(".layer")) layer.classList.toggle("shown", layer.dataset.side === side);
}

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, (event) => held || light(handlesAt(event.target)));
}
document.addEventListener("click", (event) => {
  if (event.target.closest("#details, nav")) return;
  const handles = handlesAt(event.target);
  held = handles.length && String(handles) !== held ? String(handles) : null;
  light(handles);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  held = null;
  light([]);
});
document.addEventListener("change", showBoxes);
for (const node of all(".node")) node.tabIndex = 0;
showBoxes();
