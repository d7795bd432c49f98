// The list polls for changes. They wait while the editor is busy, and never cost them their place.

import { isInView, selected } from "./selection.js";

const QUIET_MS = 2500;

const list = document.getElementById("list");
const newPosts = document.getElementById("new-posts");
let lastActivity = -Infinity;
let requestedAt = 0;
let anchor = null;

function isBusy() {
  return (
    // Counted from the request, since an answer older than a verdict would hide that verdict.
    lastActivity > requestedAt - QUIET_MS ||
    list.querySelector(".htmx-request, [data-unsaved]") ||
    !window.getSelection().isCollapsed
  );
}

function hasNewPosts(html) {
  const cards = new DOMParser().parseFromString(html, "text/html").querySelectorAll(".card");
  return [...cards].some(({ id }) => !document.getElementById(id));
}

// The card that must stay where it is: under a pointer that may click, or being read further down.
function findAnchor() {
  const aimedAt = list.querySelector(".verdicts:hover")?.closest(".card");
  const inView = [selected(), ...list.querySelectorAll(".card")].find((c) => c && isInView(c));
  const card = aimedAt ?? (window.scrollY > 0 ? inView : null);
  return card && { id: card.id, top: card.getBoundingClientRect().top };
}

const noteActivity = () => (lastActivity = performance.now());
list.addEventListener("pointermove", noteActivity);
list.addEventListener("pointerdown", noteActivity);
document.addEventListener("keydown", noteActivity);
list.addEventListener("htmx:afterRequest", ({ target }) => target !== list && noteActivity());

list.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (target !== list) return;
  requestedAt = performance.now();
  detail.headers["List-Digest"] = list.firstElementChild.dataset.digest;
});

list.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target !== list || !detail.shouldSwap) return;
  detail.shouldSwap = !isBusy();
  newPosts.hidden = detail.shouldSwap || !hasNewPosts(detail.serverResponse);
  anchor = findAnchor();
});

list.addEventListener("htmx:afterSwap", ({ target }) => {
  const card = target === list && anchor && document.getElementById(anchor.id);
  if (card) window.scrollBy(0, card.getBoundingClientRect().top - anchor.top);
});

newPosts.addEventListener("click", () => {
  const unsaved = list.querySelector("[data-unsaved]");
  if (unsaved) return unsaved.scrollIntoView({ block: "center" });
  lastActivity = -Infinity;
  window.getSelection().removeAllRanges();
  window.scrollTo(0, 0);
  htmx.trigger(list, "refresh");
});
