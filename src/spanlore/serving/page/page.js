// Asks the server as the text changes, and says so while it waits or when it fails.

import { Problem, ask, checkLimits, requestFor } from "./client.js";
import { choices, selectLine, startEditor, typedLines } from "./editor.js";
import { show } from "./results.js";
import { hues } from "./view.js";

const PAUSE_MS = 200;
const SLOW_MS = 5000;
const $ = (selector) => document.querySelector(selector);
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

let token = "";
let asking = new AbortController();
let timer;

/** Drops the request under way, and makes a new one after a pause. */
function restart(pause = 0) {
  clearTimeout(timer);
  asking.abort();
  $("#output").ariaBusy = "true";
  timer = setTimeout(update, pause);
}

async function update() {
  const { signal } = (asking = new AbortController());
  timer = setTimeout(() => tell(new Problem("The server is taking a while. Still waiting…")), SLOW_MS);
  let rows, problem;
  try {
    rows = await tagged(typedLines(), choices(), signal);
  } catch (error) {
    problem = error instanceof Problem ? error : new Problem("The server's answer cannot be read.");
  }
  if (signal.aborted) return;
  clearTimeout(timer);
  tell(problem);
  if (rows) show(rows);
  $("#output").ariaBusy = "false";
  if (problem?.seconds) timer = setTimeout(update, 1000 * problem.seconds);
}

/** Each line with its answers, with knowledge and, if the model can do so, without. */
async function tagged(lines, chosen, signal) {
  const info = await ask("v1/info", { token, signal });
  introduce(info);
  checkLimits(lines, chosen, info.limits);
  const tag = async (knowledge) => (await ask("v1/tag", { token, signal, body: requestFor(lines, knowledge, chosen) })).documents;
  // One request waits for the other, so that a user takes only one place in the server's queue.
  const informed = await tag(true);
  const plain = $("#switch").hidden ? [] : await tag(false);
  return lines.map((line, at) => ({ line, informed: informed[at], plain: plain[at] }));
}

function introduce({ labels, knowledge }) {
  for (const { name, hue } of labels) hues.set(name, hue);
  const entries = knowledge ? counted(knowledge.entries, "entry", "entries") : "no knowledge base";
  $("#about").textContent = `${counted(labels.length, "type", "types")} · ${entries}`;
  $("#switch").hidden = !knowledge || knowledge.is_needed;
  if ($("#sign-in").contains(document.activeElement)) $("#text").focus();
  $("#sign-in").hidden = true;
}

/** Shows a problem in place of the results, with its remedy. With none, takes the last one away. */
function tell(problem) {
  $("#problem").hidden = !problem;
  $("#results").hidden = Boolean(problem);
  if (!problem) return;
  const { message, line, seconds, needsToken } = problem;
  const words = seconds ? `${message} The page will keep trying.` : message;
  if ($("#error").textContent !== words) $("#error").textContent = words;
  Object.assign($("#remedy"), {
    hidden: Boolean(needsToken),
    textContent: line ? "Select that line" : "Try again",
    onclick: () => (line ? selectLine(line) : restart()),
  });
  if (needsToken) {
    $("#sign-in").hidden = false;
    $("#token").ariaInvalid = String(Boolean(token));
  }
}

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  token = $("#token").value.trim();
  restart();
};
// Coming Back can revive a page whose request the browser dropped.
window.onpageshow = (event) => {
  if (event.persisted) restart();
};
startEditor((isTyped) => restart(isTyped ? PAUSE_MS : 0));
restart();
