// Watches for alerts on every page, and announces each once however many tabs are open.

import { watch } from "../channel.js";
import { ask } from "../requests.js";
import { dismissed, notified, sounded, wantsSound } from "./memory.js";
import { ring, wake } from "./sound.js";
import { dock, showAlerts, showTroubles } from "./strips.js";

const MOST_NOTIFICATIONS = 3; // at once, as when a page is opened in a surge

let alerts = [];
let blocked = false;

// An urgent alert cannot be dismissed: it stays until someone on the desk acknowledges it.
const shown = () => alerts.filter((each) => each.acknowledge || dismissed.lacking([each]).length);
const pending = () => shown().filter(({ silent }) => !silent);
const show = () => showAlerts(shown(), { blocked });

async function sound() {
  if (!wantsSound()) sounded.add(sounded.lacking(alerts));
  blocked = sounded.lacking(pending()).length > 0 && !(await wake());
  if (blocked) return;
  const fresh = await sounded.claim(pending());
  if (fresh.length) ring(fresh.some(({ urgent }) => urgent));
}

async function notify() {
  const fresh = await notified.claim(pending());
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
  await notify();
}

dock.addEventListener("click", ({ target, detail: clicks }) => {
  if (clicks > 1) return; // the next alert may have taken the place of the first click's
  const chosen = alerts.filter(({ key }) => key === target.closest(".alert-strip")?.dataset.key);
  if (target.closest("[data-acknowledge]")) return ask(chosen[0].acknowledge, { fields: {} });
  if (!target.closest("a, [data-dismiss], [data-dismiss-all]")) return;
  const dismissing = target.closest("[data-dismiss-all]") ? shown() : chosen;
  dismissed.add(dismissing.filter(({ acknowledge }) => !acknowledge));
  show();
});
window.addEventListener("storage", show);
for (const touch of ["click", "keydown"]) {
  document.addEventListener(touch, () => blocked && sound().then(show));
}

watch(dock.dataset.feed, receive, { whileHidden: true });
