// Requests to the service, and what to tell the user when one cannot be made or fails.

const RETRY_SECONDS = 3;
const UNAVAILABLE = [502, 503, 504];
const utf8 = new TextEncoder();
const figure = (number) => number.toLocaleString("en");

/** A failure in the page's own words. It may name the `line` at fault, or `seconds` to a retry. */
export class Problem extends Error {
  constructor(message, details) {
    super(message);
    Object.assign(this, details);
  }
}

/** The answer of a route. With a `body`, the request is a POST. */
export async function ask(path, { token, signal, body }) {
  const headers = { "Content-Type": "application/json" };
  // A header holds bytes, which fetch takes as one character each. The server expects UTF-8.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...utf8.encode(token))}`;
  const request = { method: body ? "POST" : "GET", headers, signal, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Problem("The server does not answer.", { seconds: RETRY_SECONDS });
  });
  // A full queue clears soon. It may hold only the request that the user's last key replaced.
  if (response.status === 503 && response.headers.get("Retry-After") === "1") {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return ask(path, { token, signal, body });
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw refusalOf(response, answer?.detail, token);
}

function refusalOf({ status, ok, headers }, detail, token) {
  if (status === 401) {
    const message = token ? "That token is wrong. Check it and try again." : "Enter the server's token above.";
    return new Problem(message, { needsToken: true });
  }
  // A proxy answers with a page or with JSON of its own, which has no detail to show.
  const isOurs = typeof detail === "string" && detail !== "";
  const other = ok ? "Something other than Spanlore answered." : `The server, or a proxy before it, answered ${status}.`;
  const seconds = Number(headers.get("Retry-After")) || RETRY_SECONDS;
  return new Problem(isOurs ? detail : other, UNAVAILABLE.includes(status) ? { seconds } : {});
}

/** The body of a request to tag the lines. */
export function requestFor(lines, knowledge, choices) {
  return { texts: lines.map((line) => line.text), ...choices, knowledge, explain: true, html: true };
}

/** Throws a problem that names the first line to pass one of the server's limits. */
export function checkLimits(lines, choices, limits) {
  const sizeOf = (value) => utf8.encode(JSON.stringify(value)).length;
  let bytes = sizeOf(requestFor([], false, choices));
  for (const [at, { number, text }] of lines.entries()) {
    const refuse = (reason) => {
      throw new Problem(`Line ${figure(number)} ${reason}`, { line: number });
    };
    const characters = Array.from(text).length;
    bytes += sizeOf(text) + 1;
    if (characters > limits.text_characters) {
      refuse(`has ${figure(characters)} characters, and a line may have ${figure(limits.text_characters)}. Split it.`);
    }
    if (at >= limits.texts) {
      refuse(`is past the limit of ${figure(limits.texts)} lines with text. Tag the rest separately.`);
    }
    if (bytes > limits.body_bytes) {
      refuse(`is past the limit of ${figure(limits.body_bytes)} bytes in all. Tag the rest separately.`);
    }
  }
}
