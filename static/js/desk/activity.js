// Whether a list may be rearranged now without getting in the editor's way.

import { scrollerOf } from "./cards.js";
import { chosen } from "./selection.js";

const QUIET_MS = 3_000;
const READING_MS = 15_000; // for the list in which the editor has picked a post
const AT_TOP_PX = 8;

let lastActivity = -Infinity;
let hasMouse = true; // after a tap, `:hover` stays on though nothing points

for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  const note = ({ pointerType }) => {
    if (pointerType) hasMouse = pointerType !== "touch";
    lastActivity = performance.now();
  };
  document.addEventListener(type, note, { passive: true });
}

export function mayRearrange(feed) {
  const quiet = feed.contains(chosen()) ? READING_MS : QUIET_MS;
  const text = window.getSelection();
  return !(
    scrollerOf(feed).scrollTop > AT_TOP_PX ||
    performance.now() - lastActivity < quiet ||
    (hasMouse && feed.querySelector(".cards:hover")) ||
    (!text.isCollapsed && feed.contains(text.anchorNode)) ||
    feed.querySelector(".tick:checked, [data-saving], .checking:not([hidden]), video:not([hidden])") ||
    document.querySelector("dialog[open]")
  );
}
