// Answers as elements. Users' text and entries only ever become text nodes.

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

export function lineOf({ text, entities }, choose) {
  const characters = Array.from(text); // Offsets count code points, not UTF-16 units.
  const line = directed("p", "line");
  let position = 0;
  for (const entity of entities) {
    line.append(characters.slice(position, entity.start).join(""));
    line.append(markOf(characters.slice(entity.start, entity.end).join(""), entity, choose));
    position = entity.end;
  }
  line.append(characters.slice(position).join(""));
  return line;
}

function markOf(text, entity, choose) {
  const label = directed("small", "", entity.label);
  const mark = coloured(element("mark", "", element("span", "", text), label), entity.label);
  Object.assign(mark, { tabIndex: 0, role: "button", ariaLabel: `${text}, ${entity.label}` });
  Object.assign(mark, { ariaPressed: "false", entity, onclick: () => choose(mark) });
  mark.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(mark);
  };
  return mark;
}

export function changeOf({ before, after }) {
  const type = (entity, other) => {
    if (!entity) return [element("span", "note", "no entity")];
    const badge = coloured(directed("span", "type", entity.label), entity.label);
    return other && other.text !== entity.text ? [directed("span", "note", entity.text), badge] : [badge];
  };
  const name = element("strong", "", element("bdi", "", (after ?? before).text));
  return element("li", "", name, ...type(before, after), element("span", "note", "→"), ...type(after));
}

export function detailsOf(entity) {
  const parts = [directed("h2", "", entity.text), scoreOf(entity), element("h3", "", "Other likely types")];
  parts.push(...entity.alternatives.map(scoreOf));
  if (!entity.alternatives.length) parts.push(element("p", "note", "The model names none."));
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
