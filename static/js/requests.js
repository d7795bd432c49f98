// Signs every request, and says so when the server or the login has gone.

import { KEY_HEADER, csrfToken, keyFor, markAnswered } from "./writing.js";

const TIMEOUT_MS = 15_000;
const NOTICE_MS = 15_000;

let failedAt = -Infinity;

function noteStatus(status) {
  failedAt = showStatus(status) ? -Infinity : Date.now();
}

/** A stream that is still open does not take away the notice of a request that has just failed. */
export function noteStreamStatus(status) {
  if (status !== 200 || Date.now() > failedAt + NOTICE_MS) showStatus(status);
}

/** True if all is well. */
function showStatus(status) {
  const answered = status > 0 && status < 500;
  document.getElementById("offline").hidden = answered;
  document.getElementById("logged-out").hidden = status !== 401;
  return answered && status !== 401;
}

/**
 * A POST if there are `fields`, else a GET. Resolves to null if the server does not answer.
 * Sending the last POST again after no answer is a repeat. To retry an earlier one, pass its `key`.
 */
export async function ask(url, { fields, headers, key } = {}) {
  const body = fields && new URLSearchParams(fields);
  if (fields) headers = { [KEY_HEADER]: key ?? keyFor(ask, `${url} ${body}`), ...headers };
  try {
    const response = await fetch(url, {
      method: fields ? "POST" : "GET",
      body,
      // As htmx does, so that a lost login is a 401 and not a login page.
      headers: { "HX-Request": "true", "X-CSRFToken": csrfToken(), ...headers },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    const answer = await (isJson ? response.json() : response.text());
    noteStatus(response.status);
    if (fields) markAnswered(ask, response.status);
    return { ok: response.ok, body: answer };
  } catch {
    noteStatus(0);
    return null;
  }
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:afterRequest", ({ detail }) => noteStatus(detail.xhr.status));
