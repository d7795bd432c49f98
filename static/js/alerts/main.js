// Watches for alerts on every page, and announces each once however many tabs are open.

import { watch } from "../channel.js";
import { dismissed, notified, sounded, wantsSound } from "./memory.js";
import { ring, wake } from "./sound.js";
import { dock, showAlerts, showTroubles } from "./strips.js";

const MOST_NOTIFICATIONS = 3; // at once, as when a page is opened in a surge

let alerts = [];
let blocked = false;

const pending = () => dismissed.lacking(alerts);
const show = () => showAlerts(pending(), { blocked });

// Tabs take turns where they can: plain http has no locks.
const inTurn = (work) => navigator.locks?.request("alerts", work) ?? work();

async function sound() {
  if (!wantsSound()) sounded.add(sounded.lacking(alerts));
  blocked = sounded.lacking(pending()).length > 0 && !(await wake());
  if (blocked) return;
  await inTurn(() => {
    const fresh = sounded.lacking(pending());
    if (!fresh.length) return;
    sounded.add(fresh);
    ring(fresh.some(({ urgent }) => urgent));
  });
}

function notify() {
  const fresh = notified.lacking(pending());
  if (!fresh.length) return;
  notified.add(fresh);
  if (window.Notification?.permission !== "granted") return;
  for (const { key, title, lines, url, urgent } of fresh.slice(0, MOST_NOTIFICATIONS)) {
    // The post stays out: the system keeps notifications, beyond the reach of a deletion.
    const options = { body: lines[0], tag: key, requireInteraction: urgent };
    new Notification(title, options).addEventListener("click", () => {
      dismissed.add([{ key }]);
      window.open(url);
    });
  }
}

async function receive(feed) {
  alerts = feed.alerts;
  showTroubles(feed.troubles);
  show();
  await sound();
  show();
  await inTurn(notify);
}

dock.addEventListener("click", ({ target }) => {
  const strip = target.closest(".alert-strip");
  if (!target.closest(strip ? "a, button" : "button")) return;
  dismissed.add(strip ? [strip.dataset] : pending());
  show();
});
window.addEventListener("storage", show);
for (const touch of ["click", "keydown"]) {
  document.addEventListener(touch, () => blocked && sound().then(show));
}

watch(dock.dataset.feed, receive, { whileHidden: true });
