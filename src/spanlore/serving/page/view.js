// Answers as elements. The server marks and escapes each line; all other text becomes text nodes.

const SOURCES = { rule: "a listed name", pattern: "a pattern", entry: "an entry's kind", model: "the model" };

export const hues = new Map();

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function directed(tag, className, ...children) {
  return Object.assign(element(tag, className, ...children), { dir: "auto" });
}

function coloured(made, label) {
  made.style.setProperty("--hue", hues.get(label) ?? 220);
  return made;
}

/** A tagged line. Each of its marks is a button that knows its `entity` and its `line`. */
export function lineOf(line, { html, entities }, choose) {
  const made = Object.assign(element("div", "line"), { innerHTML: html, tabIndex: -1 });
  made.dataset.number = line.number;
  for (const [at, mark] of made.querySelectorAll("mark").entries()) {
    const entity = entities[at];
    Object.assign(mark, { tabIndex: 0, role: "button", ariaLabel: `${entity.text}, ${entity.label}` });
    Object.assign(mark, { ariaPressed: "false", entity, line, onclick: () => choose(mark) });
    mark.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(mark);
    };
  }
  return made;
}

/** A row of "what knowledge changes", with a button that leads to its line. */
export function changeOf(line, { before, after }, visit) {
  const [entity] = [...after, ...before];
  const button = Object.assign(element("button", "link", `Line ${line.number}`), { entity, line });
  button.onclick = () => visit(line, [...before, ...after]);
  const isOnlyLinked = before.length === after.length &&
    before.every((each, at) => ["start", "end", "label"].every((key) => each[key] === after[at][key]));
  const from = isOnlyLinked ? [] : [...sideOf(before), element("span", "note", "→")];
  return element("li", "", button, element("div", "", ...from, ...sideOf(after)));
}

function sideOf(entities) {
  if (!entities.length) return [element("span", "note", "no entity")];
  return entities.flatMap(({ text, label, entry }) => [
    element("span", "", element("bdi", "", text), " ", coloured(directed("span", "type", label), label)),
    ...(entry ? [element("span", "note", "linked to ", element("bdi", "", entry.title))] : []),
  ]);
}

/** An entity's score, what decided it, its value, its other likely types and its entry. */
export function detailsOf(entity) {
  if (!entity) return [element("p", "note", "Choose an entity to see why it was tagged so.")];
  const parts = [directed("h2", "", entity.text), scoreOf(entity)];
  if (entity.source) parts.push(element("p", "note", `Decided by ${SOURCES[entity.source]}.`));
  if ("value" in entity) parts.push(element("h3", "", "Value"), element("code", "", JSON.stringify(entity.value)));
  if ((entity.source ?? "model") === "model" || entity.alternatives.length) {
    parts.push(element("h3", "", "Other likely types"), ...entity.alternatives.map(scoreOf));
    if (!entity.alternatives.length) parts.push(element("p", "note", "The model names none."));
  }
  if ("entry" in entity) parts.push(element("h3", "", "Entry"), entryOf(entity.entry));
  return parts;
}

function scoreOf({ label, score }) {
  const bar = coloured(element("span", "bar"), label);
  bar.style.setProperty("--share", `${100 * score}%`);
  return element("div", "score", element("span", "", label), element("span", "", score.toFixed(2)), bar);
}

function entryOf(entry) {
  if (!entry) return element("p", "note", "No entry of the knowledge base fits.");
  return element(
    "div",
    "entry",
    directed("p", "", element("strong", "", entry.title)),
    directed("p", "note", entry.kind ?? ""),
    directed("p", "", entry.text ?? ""),
    directed("p", "", element("code", "", entry.id)),
  );
}
