// An element with `data-watch` shows what that address answers. It is replaced only when that has
// changed, and not while it is in use. The focus stays on the same link or button.

import { watch } from "./channel.js";

const STILL_MS = 1_500; // since the pointer last moved in it
const RETRY_MS = 250;
const IDENTIFYING = ["href", "name", "value", "data-copy", "data-do"];

const watched = new Map(); // element: its address, and the function that stops its watch
const identity = (control) => JSON.stringify(IDENTIFYING.map((name) => control.getAttribute(name)));
let pointer = { target: null, at: -Infinity };

/** A function that focuses whatever has replaced the control that is focused now. */
function rememberFocus(element) {
  const focused = document.activeElement;
  const alike = () =>
    [...element.querySelectorAll(focused.localName)].filter((each) => identity(each) === identity(focused));
  const index = alike().indexOf(focused);
  return () => alike()[index]?.focus({ preventScroll: true });
}

function isInUse(element) {
  const selection = document.getSelection();
  return (
    (element.contains(pointer.target) && performance.now() - pointer.at < STILL_MS) ||
    (!selection.isCollapsed && element.contains(selection.anchorNode)) ||
    element.querySelector(":is(input, select, textarea):focus")
  );
}

function follow(element) {
  const url = element.dataset.watch;
  let latest, shown, timer;
  function swap() {
    clearTimeout(timer);
    if (latest === shown) return;
    if (isInUse(element)) return void (timer = setTimeout(swap, RETRY_MS));
    shown = latest;
    const restoreFocus = rememberFocus(element);
    htmx.swap(element, latest, { swapStyle: "innerHTML", settleDelay: 0 });
    restoreFocus();
    element.dispatchEvent(new Event("watch:swapped", { bubbles: true }));
  }
  const stopWatching = watch(url, (html) => {
    latest = html;
    swap();
  });
  function stop() {
    clearTimeout(timer);
    stopWatching();
    watched.delete(element);
  }
  watched.set(element, { url, stop });
}

function followAll() {
  for (const [element, { url, stop }] of watched) {
    if (!element.isConnected || element.dataset.watch !== url) stop();
  }
  for (const element of document.querySelectorAll("[data-watch]")) if (!watched.has(element)) follow(element);
}

for (const type of ["pointermove", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => (pointer = { target, at: performance.now() }), { passive: true });
}
new MutationObserver(followAll).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-watch"] });
followAll();
