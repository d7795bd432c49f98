// Holds one event stream for all of a browser's tabs, since it allows only six connections to a host.
// A tab posts the addresses that it watches, and gets their answers and the stream's HTTP status.

const SETTLE_MS = 20; // a page names its addresses one after another
const RETRY_MS = [0, 500, 1_000, 3_000];
const SILENT_MS = 12_000; // the server sends something every five seconds

const tabs = new Map(); // port: its addresses
let streamUrl, language, connection, timer;
let failures = 0;

function connectIn(pause) {
  connection?.abort();
  clearTimeout(timer);
  timer = setTimeout(connect, pause);
}

function tellStatus(status) {
  for (const port of tabs.keys()) port.postMessage({ streamStatus: status });
}

async function connect() {
  const urls = new Set([...tabs.values()].flat());
  if (!urls.size) return;
  const own = (connection = new AbortController());
  const query = new URLSearchParams([...urls].map((url) => ["watch", url]));
  let status = 0;
  expectMore();
  try {
    // Not an EventSource, which cannot tell a lost login (401, for htmx) from a lost connection.
    const headers = { "HX-Request": "true", Accept: "text/event-stream", "Accept-Language": language };
    const response = await fetch(`${streamUrl}?${query}`, { headers, signal: own.signal, cache: "no-store" });
    if (response.headers.get("Content-Type") === "text/event-stream") await read(response.body);
    else if (response.status === 401) status = 401;
  } catch {
    // The connection was cut, or replaced by another.
  }
  if (!own.signal.aborted) retry(status);
}

// One failure is no news: the server also ends a stream whose user or login has changed.
function retry(status) {
  if (failures || status) tellStatus(status);
  connectIn(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)] * (0.5 + Math.random()));
}

function expectMore() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    failures += 1;
    retry(0);
  }, SILENT_MS);
}

async function read(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const partsByUrl = new Map();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    expectMore();
    const events = (unfinished + chunk.value).split("\n\n");
    unfinished = events.pop();
    for (const event of events) {
      if (event.startsWith("data:")) deliver(JSON.parse(event.slice("data:".length)), partsByUrl);
    }
    tellStatus(200);
  }
}

function deliver({ keys, changed, ...answer }, partsByUrl) {
  failures = 0;
  if (keys) {
    const parts = { ...partsByUrl.get(answer.url), ...changed };
    answer.body = Object.fromEntries(keys.map((key) => [key, parts[key]]));
    partsByUrl.set(answer.url, answer.body);
  }
  for (const [port, urls] of tabs) if (urls.includes(answer.url)) port.postMessage(answer);
}

// A new stream begins with every address's current answer, which is how a tab catches up.
function serve(port) {
  port.onmessage = ({ data }) => {
    ({ streamUrl, language } = data);
    if (data.urls.length) tabs.set(port, data.urls);
    else tabs.delete(port);
    connectIn(SETTLE_MS);
  };
}

if (self.SharedWorkerGlobalScope) self.onconnect = ({ ports }) => serve(ports[0]);
else serve(self);
