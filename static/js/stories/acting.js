// Taking, snoozing, dismissing, merging and sending stories, and undoing that.
//
// A target is a row of a list, or the story of a page that has no list.

import { cancel, enqueue } from "../desk/outbox.js";
import { rememberForUndo } from "../desk/saving.js";
import { ask } from "../requests.js";
import { choose, chosenRow, movePast } from "./choosing.js";
import { reloadIfFailed, reloadStory, shownStory } from "./pane.js";
import { hideRows, keepRows, list, markSaved, restoreRows, rowOf } from "./rows.js";

const TOAST_MS = 8_000;
const LEAVING = ["take", "snooze", "dismiss", "send"];

const addresses = document.getElementById("story-triage").dataset;
const toast = document.getElementById("toast");
let toastTimer;

export function tell({ told = "", refusal = "", notes = [] }, link) {
  const text = Object.assign(document.createElement(link ? "a" : "span"), { textContent: told, href: link });
  toast.querySelector(".told").replaceChildren(text);
  toast.querySelector(".refusal").textContent = refusal;
  toast.querySelector("button").hidden = !notes.length;
  toast.hidden = !told && !refusal;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

export const tellWhyNot = (reason) => tell({ refusal: toast.dataset[reason] });

const idOf = ({ dataset }) => dataset.incident ?? dataset.story;
const isInPane = (target) => shownStory()?.dataset.story === idOf(target);

// The pane is what the editor is reading, and a row may lag behind it.
const stateOf = (target) => (isInPane(target) ? shownStory().querySelector("[data-state]") : target).dataset.state;

// At once, where the pushed header would wait for the pointer to leave its buttons.
async function refreshHeader(targets) {
  const header = targets.some(isInPane) && shownStory().querySelector("#summary");
  const answer = header && (await ask(header.dataset.watch));
  if (answer?.ok) htmx.swap(header, answer.body, { swapStyle: "innerHTML", settleDelay: 0 });
}

function undo(request, targets) {
  request.undoable.clear();
  const rows = targets.filter((target) => target.matches(".incident"));
  const isCancelled = cancel(request, targets);
  if (!isCancelled && request.action === "send") return tellWhyNot("sent");
  restoreRows(rows);
  if (rows.length) choose(rowOf(idOf(rows[0])));
  if (isCancelled) return;
  enqueue({
    cards: targets,
    kind: "story",
    url: addresses.undo,
    undoes: request,
    fields: () => (request.notes?.length ? { notes: request.notes } : null),
    onSaved(answer) {
      tell(answer);
      if (rows.includes(chosenRow()) || targets.some(isInPane)) reloadStory();
    },
  });
}

/** `onDone` is called once the server has done it. */
export function act(action, targets, { other = "", onDone } = {}) {
  const states = new Map(targets.map((target) => [target, stateOf(target)]));
  const link = targets.length === 1 && action === "take" && targets[0].querySelector("a")?.href;
  const request = {
    action,
    cards: targets,
    kind: "story",
    url: addresses.act,
    undoable: new Set(targets),
    undo: () => undo(request, targets),
    fields: () => ({ action, stories: [...states.values()], other }),
    onDiscarded: () => keepRows(targets),
    onSaved(answer) {
      request.notes = answer.notes;
      if (!answer.done.length || (!answer.notes.length && action !== "send")) request.undoable.clear();
      const isDone = (target) => states.get(target).split(",").every((state) => answer.done.includes(parseInt(state)));
      targets.forEach(markSaved);
      keepRows(targets.filter((target) => !isDone(target)));
      tell(answer, link);
      refreshHeader(targets);
      reloadIfFailed();
      if (answer.done.length) onDone?.();
    },
  };
  rememberForUndo(request);
  if (list && LEAVING.includes(action)) {
    movePast(targets);
    hideRows(targets);
  }
  enqueue(request);
}

/** Lets U undo what the page before this one did, which the server names in a notice. */
export function adoptNotice() {
  const notice = document.querySelector(".notice [data-undoable]");
  if (!notice || !shownStory()) return;
  const targets = [shownStory()];
  const request = { notes: [notice.dataset.undoable], undoable: new Set(targets), undo: () => undo(request, targets) };
  rememberForUndo(request);
  tell({ told: notice.textContent, notes: request.notes });
  notice.parentElement.remove();
}

/** Takes a suggestion. The editor stays on the story unless it is the one that is absorbed. */
export function merge(target, { dataset: { other, survivor } }) {
  const absorbed = survivor === other ? target : rowOf(other);
  function onDone() {
    if (absorbed === target && !list) return reloadStory();
    if (absorbed === target) movePast([target]);
    else if (isInPane(target)) reloadStory();
    if (!absorbed) return;
    hideRows([absorbed]);
    markSaved(absorbed);
  }
  act("merge", [target], { other, onDone });
}
