// Parts that poll are replaced only when they have changed, and not under a moving pointer.
// The focus stays on the same link or button, wherever that has moved to.

const STILL_MS = 1_500;
const IDENTIFYING = ["href", "name", "value", "data-copy", "data-do"];

const identity = (control) => JSON.stringify(IDENTIFYING.map((name) => control.getAttribute(name)));

/** A function that focuses whatever has replaced the control that is focused now. */
function rememberFocus(part) {
  const focused = document.activeElement;
  const alike = () =>
    [...part.querySelectorAll(focused.localName)].filter((each) => identity(each) === identity(focused));
  const index = alike().indexOf(focused);
  return () => alike()[index]?.focus({ preventScroll: true });
}

for (const part of document.querySelectorAll("[data-refreshes]")) {
  let shown = null;
  let movedAt = -Infinity;
  let restoreFocus;
  part.addEventListener("pointermove", () => (movedAt = performance.now()));
  part.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const selection = document.getSelection();
    const selecting = !selection.isCollapsed && part.contains(selection.anchorNode);
    const busy = selecting || performance.now() - movedAt < STILL_MS;
    if (busy || detail.serverResponse === shown) detail.shouldSwap = false;
    if (detail.shouldSwap) shown = detail.serverResponse;
    restoreFocus = rememberFocus(part);
  });
  part.addEventListener("htmx:afterSwap", () => {
    restoreFocus();
  });
}
