// Signs every request, and says so when the server or the login has gone.

import { KEY_HEADER, csrfToken, keyFor, markAnswered } from "./writing.js";

const TIMEOUT_MS = 15_000;
const PUT_OFF = 204; // a busy server's answer to a poll
const HIDDEN_PAUSE_MS = 15_000;

function noteStatus(status) {
  document.getElementById("offline").hidden = status > 0 && status < 500;
  document.getElementById("logged-out").hidden = status !== 401;
}

/**
 * A POST if there are `fields`, else a GET. Resolves to null if the server does not answer.
 * Sending the last POST again after no answer is a repeat. To retry an earlier one, pass its `key`.
 */
export async function ask(url, { fields, headers, key } = {}) {
  const body = fields && new URLSearchParams(fields);
  const writes = fields && !headers?.Polling;
  if (writes) headers = { [KEY_HEADER]: key ?? keyFor(ask, `${url} ${body}`), ...headers };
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
    if (writes) markAnswered(ask, response.status);
    return { ok: response.ok && response.status !== PUT_OFF, body: answer };
  } catch {
    noteStatus(0);
    return null;
  }
}

/** As `ask`, for a timer: the server may give what it worked out for another page a moment ago. */
export const poll = (url, { fields, headers } = {}) =>
  ask(url, { fields, headers: { Polling: "true", ...headers } });

/** Runs `work` after a pause, which is long while the tab is hidden and ends when it is shown. */
export function later(work, pause) {
  const timer = setTimeout(run, document.hidden ? Math.max(pause, HIDDEN_PAUSE_MS) : pause);
  const wake = () => document.hidden || run();
  document.addEventListener("visibilitychange", wake);
  function run() {
    clearTimeout(timer);
    document.removeEventListener("visibilitychange", wake);
    work();
  }
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  const isTimed = detail.elt.matches("[hx-trigger*=every]") && !detail.triggeringEvent;
  if (isTimed) detail.headers.Polling = "true";
});
document.addEventListener("htmx:afterRequest", ({ detail }) => noteStatus(detail.xhr.status));

// A screen reader would read an unchanged banner out again after every poll.
let lastBanner = "";
document.getElementById("troubles")?.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  detail.shouldSwap = detail.serverResponse !== lastBanner;
  lastBanner = detail.serverResponse;
});
