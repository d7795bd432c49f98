// Verdicts, corrections and undos reach the server one at a time and in order. What fails stays
// marked as unsaved. A change's `kind` is "verdict", or the field that it corrects.

import { ask } from "../requests.js";
import { addresses, allCards, feedOf, update } from "./cards.js";
import { select } from "./selection.js";

const KINDS = ["importance", "harm", "verdict"];

const bar = document.getElementById("unsaved");
const unsaved = new Map(); // card: a Map from kind to the function that sends the change again
const history = []; // a step has a kind, and `ids`: a Map from card to the change's id, once it is saved
const originalLists = new WeakMap(); // card: its list, for an undo after it has left
let queue = Promise.resolve();
let queued = 0;

function enqueue(cards, task) {
  queued += 1;
  for (const card of cards) card.toggleAttribute("data-saving", true);
  queue = queue
    .then(task)
    .catch(reportError)
    .then(() => {
      queued -= 1;
      for (const card of cards) card.removeAttribute("data-saving");
    });
}

function markUnsaved(cards, kind, sendAgain = null) {
  for (const card of cards) {
    const changes = unsaved.get(card) ?? new Map();
    if (sendAgain) changes.set(kind, sendAgain);
    else changes.delete(kind);
    if (changes.size) unsaved.set(card, changes);
    else unsaved.delete(card);
    card.toggleAttribute("data-unsaved", changes.size > 0);
  }
  bar.hidden = !unsaved.size;
  bar.querySelector("output").textContent = unsaved.size;
}

async function send(cards, kind, url, fields, sendAgain) {
  const answer = await ask(url, { fields });
  // Not by the status alone: a proxy's own login page is a 200 too.
  const saved = answer?.body.cards;
  markUnsaved(cards, kind, saved ? null : sendAgain);
  if (!saved) return void (bar.querySelector(".cause").textContent = answer?.body.error ?? "");
  for (const card of new Set([...cards, ...allCards()])) {
    if (saved[card.dataset.post]) update(card, saved[card.dataset.post]);
  }
  return answer.body;
}

function save(cards, kind, url, fields) {
  const ids = new Map(cards.map((card) => [card, null]));
  history.push({ kind, ids });
  for (const card of cards) originalLists.set(card, card.parentElement);

  async function sendChange(some) {
    const posts = some.map(({ dataset }) => dataset.post);
    const body = await send(some, kind, url, { posts, ...fields }, sendChange);
    if (!body) return;
    for (const card of some) {
      const id = body.given[card.dataset.post];
      forget(card, kind, id); // a double press is one step
      ids.set(card, id);
    }
  }
  enqueue(cards, () => sendChange(cards));
}

function forget(card, kind, id) {
  history.findLast((step) => step.kind === kind && `${step.ids.get(card)}` === `${id}`)?.ids.delete(card);
}

/** `choice` has a verdict, and may have a reason or a category. */
export function give(cards, choice) {
  const ruling = "ruling" in feedOf(cards[0]).dataset ? "on" : "";
  save(cards, "verdict", addresses.give, { ruling, ...choice });
}

export const saveCorrection = (cards, field, value) => save(cards, field, addresses.correct, { field, value });

function undoStep({ kind, ids }) {
  const [url, name] = kind === "verdict" ? [addresses.undo, "verdicts"] : [addresses.undoCorrections, "corrections"];
  async function sendUndo(some) {
    const saved = some.filter((card) => ids.get(card));
    markUnsaved(some, kind); // a change that never arrived is simply dropped
    if (saved.length) await send(saved, kind, url, { [name]: saved.map((card) => ids.get(card)) }, sendUndo);
  }
  const cards = [...ids.keys()];
  enqueue(cards, () => sendUndo(cards));
}

export function undoChange(card, kind, id) {
  forget(card, kind, id);
  undoStep({ kind, ids: new Map([[card, id]]) });
}

export function undoCard(card) {
  const own = card?.querySelector(".verdicts").dataset.own;
  if (own) undoChange(card, "verdict", own);
}

/** Undoes the last step on this page and goes back to it. False if there is none. */
export function undoLast() {
  while (history.length && !history.at(-1).ids.size) history.pop();
  const step = history.pop();
  if (!step) return false;
  const cards = [...step.ids.keys()];
  for (const card of cards.toReversed()) if (!card.isConnected) originalLists.get(card).prepend(card);
  undoStep(step);
  select(cards[0]);
  return true;
}

export function retry(cards = [...unsaved.keys()]) {
  enqueue(cards, async () => {
    for (const kind of KINDS) {
      const sendAgainFor = (card) => unsaved.get(card)?.get(kind);
      for (const [sendAgain, some] of Map.groupBy(cards.filter(sendAgainFor), sendAgainFor)) {
        await sendAgain(some);
      }
    }
  });
}

export function discard() {
  for (const kind of KINDS) markUnsaved([...unsaved.keys()], kind);
}

window.addEventListener("beforeunload", (event) => {
  if (unsaved.size || queued) event.preventDefault();
});
