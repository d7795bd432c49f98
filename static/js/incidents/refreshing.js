// Parts that poll are replaced only when they have changed, and not under a moving pointer.

import { showAges } from "../desk/ages.js";

const STILL_MS = 1_500;

showAges(document);
for (const part of document.querySelectorAll("[data-refreshes]")) {
  let shown = null;
  let movedAt = -Infinity;
  part.addEventListener("pointermove", () => (movedAt = performance.now()));
  part.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const selection = document.getSelection();
    const selecting = !selection.isCollapsed && part.contains(selection.anchorNode);
    const busy = selecting || performance.now() - movedAt < STILL_MS;
    if (busy || detail.serverResponse === shown) detail.shouldSwap = false;
    if (detail.shouldSwap) shown = detail.serverResponse;
  });
  part.addEventListener("htmx:afterSwap", () => showAges(part));
}
