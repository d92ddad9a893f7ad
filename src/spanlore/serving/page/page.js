// Asks the server as the text changes, with knowledge and without, and shows one of the answers.

import { changeOf, detailsOf, element, hues, lineOf } from "./view.js";

const PAUSE_MS = 200;
const $ = (selector) => document.querySelector(selector);
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

let info = null;
let answers = { informed: [], plain: null };
let asking = new AbortController();
let timer;

async function ask(path, signal, body) {
  const headers = { "Content-Type": "application/json" };
  if ($("#token").value) headers.Authorization = `Bearer ${$("#token").value}`;
  const method = body ? "POST" : "GET";
  const response = await fetch(path, { method, headers, signal, body: body && JSON.stringify(body) });
  $("#sign-in").hidden = response.status !== 401;
  if (response.status === 401) throw new Error("Enter the server's token above.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function describe() {
  const { labels, knowledge } = info;
  for (const { name, hue } of labels) hues.set(name, hue);
  const base = knowledge ? counted(knowledge.entries, "entry", "entries") : "no knowledge base";
  $("#about").textContent = `${counted(labels.length, "type", "types")} · ${base}`;
  $("#switch").hidden = !knowledge || knowledge.is_needed;
}

async function update() {
  clearTimeout(timer);
  asking.abort();
  const { signal } = (asking = new AbortController());
  const texts = $("#text").value.toWellFormed().split("\n").filter((line) => line.trim());
  const tag = async (knowledge) => (await ask("v1/tag", signal, { texts, knowledge, explain: true })).documents;
  let problem = "";
  $("#output").ariaBusy = "true";
  try {
    info = await ask("v1/info", signal);
    describe();
    const [informed, plain] = await Promise.all([tag(true), $("#switch").hidden ? null : tag(false)]);
    answers = { informed, plain };
  } catch (error) {
    if (signal.aborted) return;
    answers = { informed: [], plain: null };
    problem = error.name === "Error" ? error.message : "The server does not answer.";
  }
  Object.assign($("#error"), { textContent: problem, hidden: !problem });
  $("#output").ariaBusy = "false";
  show();
}

function show() {
  const documents = $("#knowledge").checked ? answers.informed : (answers.plain ?? answers.informed);
  const chosen = placeOf($("mark[aria-pressed=true]"));
  $("#lines").replaceChildren(...documents.map((each) => lineOf(each, choose)));
  const marks = [...document.querySelectorAll("mark")];
  $("#status").textContent = documents.length ? `${marks.length || "none"} found` : "";
  choose(marks.find((mark) => placeOf(mark) === chosen), false);

  const rows = (answers.plain ?? []).flatMap((plain, at) => changes(plain, answers.informed[at]));
  const none = element("li", "note", "No entity's type or edges.");
  $("#changes ul").replaceChildren(...(rows.length ? rows.map(changeOf) : [none]));
  $("#changes").hidden = !answers.plain?.length;
}

function placeOf(mark) {
  return mark && `${[...$("#lines").children].indexOf(mark.parentNode)}:${mark.entity.start}`;
}

function changes(plain, informed) {
  const isSame = (a, b) => a.start === b.start && a.end === b.end && a.label === b.label;
  const overlaps = (a, b) => a.start < b.end && b.start < a.end;
  const made = informed.entities.filter((after) => !plain.entities.some((each) => isSame(each, after)));
  const lost = plain.entities.filter((before) => !informed.entities.some((each) => overlaps(each, before)));
  return [
    ...made.map((after) => ({ before: plain.entities.find((each) => overlaps(each, after)), after })),
    ...lost.map((before) => ({ before })),
  ];
}

function choose(mark, scroll = true) {
  $("mark[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
  $("#details").classList.toggle("chosen", Boolean(mark));
  if (!mark) {
    $("#details").replaceChildren(element("p", "note", "Choose an entity to see why it was tagged so."));
    return;
  }
  mark.ariaPressed = "true";
  const close = element("button", "close", "Close");
  close.onclick = () => {
    choose(null);
    mark.focus({ preventScroll: true });
  };
  $("#details").replaceChildren(close, ...detailsOf(mark.entity));
  if (scroll && close.checkVisibility()) mark.scrollIntoView({ block: "nearest" });
}

$("#text").oninput = () => {
  clearTimeout(timer);
  asking.abort();
  $("#output").ariaBusy = "true";
  timer = setTimeout(update, PAUSE_MS);
};
$("#knowledge").onchange = show;
$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  update();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") choose(null);
};
for (const example of document.querySelectorAll("#examples button")) {
  example.onclick = () => {
    $("#text").value = example.dataset.text;
    update();
  };
}
$("#text").value ||= $("#examples button").dataset.text;
update();
