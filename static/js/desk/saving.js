// Verdicts and corrections, and undoing them. A change's `kind` is "verdict", or the field that it
// corrects.

import { addresses, feedOf } from "./cards.js";
import { cancel, discardFailed, enqueue, isWaiting } from "./outbox.js";
import { select } from "./selection.js";

// The changes made on this page. `ids` has the stored id by card, and `undoable` the cards not yet undone.
const changes = [];
const originalLists = new WeakMap(); // card: its list, for an undo after it has left

function ownId(card, kind) {
  if (kind === "verdict") return card.querySelector(".verdicts").dataset.own;
  return card.querySelector(`[data-id][data-field="${kind}"]`)?.dataset.id;
}

/** Takes a stored change out of those that U undoes. False if it was not made on this page. */
function forget(card, kind, id) {
  const change = changes.findLast((each) => each.kind === kind && each.ids.get(card) === id);
  return Boolean(change?.undoable.delete(card));
}

function save(cards, kind, url, fields) {
  // A double press is one step for U at once, and not only when the server has answered both.
  const press = JSON.stringify([cards.map(({ dataset }) => dataset.post), kind, fields]);
  const last = changes.at(-1);
  const isRepeat = last?.press === press && last.undoable.size === cards.length && !(isWaiting(last) && last.failed);
  if (isRepeat && isWaiting(last)) return;
  let idsBefore;
  const change = {
    press,
    cards,
    kind,
    url,
    ids: new Map(),
    undoable: new Set(cards),
    fields() {
      idsBefore ??= new Map(cards.map((card) => [card, ownId(card, kind)]));
      return { posts: change.cards.map(({ dataset }) => dataset.post), ...fields };
    },
    onSaved({ given }) {
      if (isRepeat && cards.every((card) => `${given[card.dataset.post]}` === last.ids.get(card))) return;
      if (isRepeat) changes.push(change); // a colleague had changed it in between
      for (const card of change.cards) {
        const id = given[card.dataset.post]?.toString();
        // Saying the same again stores nothing. It is one step with a press on this page, and
        // otherwise leaves nothing to undo.
        if (id && (id !== idsBefore.get(card) || forget(card, kind, id))) change.ids.set(card, id);
      }
    },
  };
  if (!isRepeat) changes.push(change);
  for (const card of cards) originalLists.set(card, card.parentElement);
  enqueue(change);
}

/** `choice` has a verdict, and may have a reason or a category. */
export function give(cards, choice) {
  const ruling = feedOf(cards[0]).querySelector("[data-ruling]") ? "on" : "";
  save(cards, "verdict", addresses.give, { ruling, ...choice });
}

export const saveCorrection = (cards, field, value) => save(cards, field, addresses.correct, { field, value });

// A change whose answer was lost is sent again first, since only the answer has the ids to undo.
function undo(change, cards) {
  for (const card of cards) change.undoable.delete(card);
  if (cancel(change, cards)) return;
  const { kind } = change;
  const [url, name] = kind === "verdict" ? [addresses.undo, "verdicts"] : [addresses.undoCorrections, "corrections"];
  function fields() {
    const ids = cards.flatMap((card) => change.ids.get(card) ?? []);
    return ids.length ? { [name]: ids } : null;
  }
  enqueue({ cards, kind, url, fields, undoes: change });
}

/** Undoes the editor's latest change of this kind to one card, whenever it was made. */
export function undoOnCard(card, kind) {
  const unsaved = changes.findLast((each) => each.kind === kind && each.undoable.has(card) && isWaiting(each));
  if (unsaved) return undo(unsaved, [card]);
  const id = ownId(card, kind);
  if (!id) return;
  forget(card, kind, id);
  undo({ kind, ids: new Map([[card, id]]), undoable: new Set() }, [card]);
}

/** Undoes the last change made on this page, and goes back to its card. */
export function undoLast() {
  const change = changes.findLast(({ undoable }) => undoable.size);
  if (!change) return;
  if (change.undo) return change.undo();
  const cards = [...change.undoable];
  for (const card of cards.toReversed()) if (!card.isConnected) originalLists.get(card).prepend(card);
  undo(change, cards);
  if (cards[0].isConnected) select(cards[0]);
  else document.dispatchEvent(new CustomEvent("undone-elsewhere", { detail: cards[0] }));
}

/** For U: a change that is no verdict or correction. It has an `undo()`, and an `undoable` set. */
export const rememberForUndo = (change) => changes.push(change);

export function discard() {
  for (const request of discardFailed()) {
    request.undoable?.clear();
    request.onDiscarded?.();
  }
}
