// The list of stories. Each story keeps its element for as long as it is listed, and a new order
// waits until the editor pauses, so that a key never meets a row that has only just slid in.

import { watch } from "../channel.js";
import { parse } from "../desk/cards.js";

const QUIET_MS = 1_000;
const STALE_MS = 2_000; // a list that comes this soon after a save may not know of it

export const list = document.getElementById("story-rows");
const seen = JSON.parse(document.getElementById("seen")?.textContent ?? "{}"); // posts, by story
const served = new WeakMap(); // row: its HTML as the server last gave it
const savedAt = new WeakMap();
let latest = null;
let lastUse = -Infinity;
let timer;

const everyRow = (within = list) => [...(within?.querySelectorAll(".incident") ?? [])];
export const isShown = (row) => row.isConnected && !row.matches("[data-leaving]:not([data-unsaved])");
export const allRows = () => everyRow().filter(isShown);
export const rowOf = (id) => everyRow().find(({ dataset }) => dataset.incident === `${id}`);
export const tickedRows = () => allRows().filter((row) => row.querySelector(".story-tick:checked"));

function markUnseen(row) {
  const label = row.querySelector(".unseen");
  if (!label) return;
  const before = seen[row.dataset.incident];
  const gained = row.dataset.posts - before;
  label.textContent = before === undefined ? label.dataset.label : gained > 0 ? `+${gained}` : "";
  label.classList.toggle("first-time", before === undefined);
  row.toggleAttribute("data-unseen", Boolean(label.textContent));
}

export function markSeen(id, posts) {
  seen[id] = posts;
  if (rowOf(id)) markUnseen(rowOf(id));
}

/** In the queue, a row goes at once. It shows again if its change is not saved. */
export function hideRows(rows) {
  if (list?.querySelector("[data-queue]")) for (const row of rows) row.dataset.leaving = "";
}

export const markSaved = (row) => savedAt.set(row, performance.now());

function unhide(row) {
  delete row.dataset.leaving;
  savedAt.delete(row);
}

/** After a refusal. A story that the server no longer lists is not brought back. */
export function keepRows(rows) {
  for (const row of rows) if (!row.matches("[data-left]:not([aria-current])")) unhide(row);
}

/** For an undo. */
export function restoreRows(rows) {
  for (const row of rows.toReversed()) {
    unhide(row);
    if (!rowOf(row.dataset.incident)) list.firstElementChild.prepend(row);
  }
}

function renew(row, fresh, receivedAt) {
  const isBack = fresh.dataset.state !== row.dataset.state || receivedAt > savedAt.get(row) + STALE_MS;
  if (savedAt.has(row) && isBack) unhide(row);
  delete row.dataset.left;
  if (served.get(row) === fresh.outerHTML) return;
  served.set(row, fresh.outerHTML);
  // A tick was for the story as it stood then.
  const isSame = fresh.dataset.state === row.dataset.state;
  fresh.querySelector(".story-tick").checked = isSame && row.querySelector(".story-tick").checked;
  Object.assign(row.dataset, fresh.dataset);
  row.replaceChildren(...fresh.children);
}

function apply({ content, receivedAt }) {
  const held = new Map(everyRow().map((row) => [row.dataset.incident, row]));
  const before = everyRow();
  const { scrollTop } = list;
  const anchor = scrollTop > 0 && allRows().find((row) => row.getBoundingClientRect().top > 0);
  const anchorTop = anchor && anchor.getBoundingClientRect().top;
  const focused = document.activeElement;
  const focusedRow = list.contains(focused) && focused.closest(".incident");
  for (const fresh of everyRow(content)) {
    const row = held.get(fresh.dataset.incident);
    held.delete(fresh.dataset.incident);
    if (!row) continue;
    renew(row, fresh, receivedAt);
    fresh.replaceWith(row);
  }
  // The chosen story stays in its place until the editor moves on, whatever a colleague did to it.
  for (const row of held.values()) {
    if (!row.matches("[aria-current]:not([data-leaving]), [data-unsaved], [data-saving]")) continue;
    const above = before.slice(0, before.indexOf(row)).findLast((each) => content.contains(each));
    row.dataset.left = "";
    if (above) above.after(row);
    else content.firstElementChild.prepend(row);
  }
  list.replaceChildren(content);
  list.scrollTop = scrollTop;
  if (anchor && isShown(anchor)) list.scrollTop += anchor.getBoundingClientRect().top - anchorTop;
  everyRow().forEach(markUnseen);
  if (focusedRow) (focused.isConnected ? focused : focusedRow.querySelector("a")).focus({ preventScroll: true });
  list.dispatchEvent(new Event("rows-changed"));
}

function applyWhenQuiet() {
  clearTimeout(timer);
  const wait = lastUse + QUIET_MS - performance.now();
  if (wait > 0) timer = setTimeout(applyWhenQuiet, wait);
  else apply(latest);
}

export function startRows() {
  everyRow().forEach(markUnseen);
  const use = () => (lastUse = performance.now());
  document.addEventListener("keydown", ({ target }) => target.closest("textarea, input") || use(), true);
  document.addEventListener("click", use, true);
  list.addEventListener("pointermove", use, { passive: true });
  watch(list.dataset.url, (html) => {
    latest = { content: parse(html), receivedAt: performance.now() };
    document.getElementById("waiting").textContent = latest.content.firstElementChild.dataset.waiting;
    applyWhenQuiet();
  });
}
