// Watching addresses over the browser's one event stream.

import { noteStreamStatus } from "./requests.js";

const { events: streamUrl } = document.body.dataset;
const script = new URL("channel_worker.js", import.meta.url);
// Some phones have no shared workers. They stop their hidden tabs anyway.
const worker = window.SharedWorker ? new SharedWorker(script).port : new Worker(script);
const watchers = new Set();
let hasLeft = false;

function subscribe() {
  const active = [...watchers].filter(({ whileHidden }) => !hasLeft && (whileHidden || !document.hidden));
  worker.postMessage({ streamUrl, language: document.documentElement.lang, urls: active.map(({ url }) => url) });
}

/**
 * Calls `receive` with what `url` answers now, and again whenever that may have changed: HTML as
 * text, or parsed JSON. Returns a function that stops it. A hidden tab catches up when it is shown.
 */
export function watch(url, receive, { whileHidden = false } = {}) {
  const watcher = { url, receive, whileHidden };
  watchers.add(watcher);
  subscribe();
  return () => watchers.delete(watcher) && subscribe();
}

worker.onmessage = ({ data }) => {
  if ("streamStatus" in data) return noteStreamStatus(data.streamStatus);
  for (const { url, receive } of [...watchers]) {
    if (url !== data.url || data.status !== 200) continue;
    if (data.redirect) location.replace(data.redirect);
    else receive(data.body);
  }
};

document.addEventListener("visibilitychange", subscribe);
window.addEventListener("online", subscribe);
for (const type of ["pagehide", "pageshow"]) {
  window.addEventListener(type, () => {
    if (hasLeft === (type === "pagehide")) return;
    hasLeft = !hasLeft;
    subscribe();
  });
}
