// The boxes for text, types and language. They survive a reload, and text that an example replaced comes back.

const box = document.querySelector("#text");
const types = document.querySelector("#types");
const lang = document.querySelector("#lang");
const undo = document.querySelector("#undo");
const examples = [...document.querySelectorAll("#examples [data-text]")];
const sentences = [...lang.options].map((option) => option.dataset.example).filter(Boolean);
document.querySelector("#twelve").dataset.text = sentences.join("\n");
const isOwn = (text) => text.trim() && !sentences.includes(text) && !examples.some((each) => each.dataset.text === text);

// Storage can be full or forbidden. The page then still works, but forgets on a reload.
function remember(key, text) {
  try {
    sessionStorage.setItem(key, text);
  } catch {}
}

function recall(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Fills the box, and calls `onChange` with whether a change was typed. */
export function startEditor(onChange) {
  let replaced;
  const keep = (text) => {
    remember("replaced", (replaced = text));
    undo.hidden = !text;
  };
  const changed = (isTyped) => {
    remember("text", box.value);
    remember("lang", lang.value);
    onChange(isTyped);
  };
  for (const example of examples) {
    example.onclick = () => {
      if (isOwn(box.value)) keep(box.value);
      box.value = example.dataset.text;
      lang.value = example.dataset.lang ?? "";
      changed(false);
    };
  }
  undo.onclick = () => {
    box.value = replaced;
    keep("");
    box.focus();
    changed(false);
  };
  lang.onchange = () => {
    if (!isOwn(box.value)) box.value = lang.selectedOptions[0].dataset.example ?? box.value;
    changed(false);
  };
  lang.value = recall("lang") ?? "";
  box.oninput = () => changed(true);
  box.value ||= recall("text") ?? examples[0].dataset.text;
  keep(recall("replaced") ?? "");
  types.oninput = () => {
    remember("types", types.value);
    onChange(true);
  };
  types.value ||= recall("types") ?? "";
}

/** The types and the language that the user chose. What is undefined is left to the server. */
export function choices() {
  const names = types.value.toWellFormed().split(/[,，、،]/).map((name) => name.trim()).filter(Boolean);
  return { types: names.length ? names : undefined, lang: lang.value || undefined };
}

/** The lines that have text, each with its number in the box. */
export function typedLines() {
  const lines = box.value.toWellFormed().split("\n");
  return lines.map((text, at) => ({ number: at + 1, text })).filter(({ text }) => text.trim());
}

/** Selects a line, and scrolls the box to it. */
export function selectLine(number) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  // Browsers scroll to the caret when the box takes the focus, but not to a selection.
  box.setSelectionRange(start, start);
  box.focus();
  box.setSelectionRange(start, start + lines[number - 1].length);
}
