// Verdicts and undos reach the server one at a time and in order. What fails stays marked as unsaved.

import { ask } from "../requests.js";
import { addresses, allCards, feedOf, update } from "./cards.js";
import { select } from "./selection.js";

const bar = document.getElementById("unsaved");
const unsaved = new Map(); // card: the function that sends its change again
const history = []; // a step is a Map from card to the id of the verdict given, once it is saved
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

function markUnsaved(cards, sendAgain = null) {
  for (const card of cards) {
    if (sendAgain) unsaved.set(card, sendAgain);
    else unsaved.delete(card);
    card.toggleAttribute("data-unsaved", Boolean(sendAgain));
  }
  bar.hidden = !unsaved.size;
  bar.querySelector("output").textContent = unsaved.size;
}

async function send(cards, url, fields, sendAgain) {
  const answer = await ask(url, { fields });
  // Not by the status alone: a proxy's own login page is a 200 too.
  const saved = answer?.body.cards;
  markUnsaved(cards, saved ? null : sendAgain);
  if (!saved) return void (bar.querySelector(".cause").textContent = answer?.body.error ?? "");
  for (const card of new Set([...cards, ...allCards()])) {
    if (saved[card.dataset.post]) update(card, saved[card.dataset.post]);
  }
  return answer.body;
}

/** `choice` has a verdict, and may have a reason or a category. */
export function give(cards, choice) {
  const step = new Map(cards.map((card) => [card, null]));
  const ruling = "ruling" in feedOf(cards[0]).dataset ? "on" : "";
  history.push(step);
  for (const card of cards) originalLists.set(card, card.parentElement);

  async function sendVerdict(some) {
    const fields = { posts: some.map(({ dataset }) => dataset.post), ruling, ...choice };
    const body = await send(some, addresses.give, fields, sendVerdict);
    if (body) for (const card of some) step.set(card, body.given[card.dataset.post]);
  }
  enqueue(cards, () => sendVerdict(cards));
}

function undoStep(step) {
  async function sendUndo(some) {
    const saved = some.filter((card) => step.get(card));
    markUnsaved(some); // a verdict that never arrived is simply dropped
    const verdicts = saved.map((card) => step.get(card));
    if (saved.length) await send(saved, addresses.undo, { verdicts }, sendUndo);
  }
  const cards = [...step.keys()];
  enqueue(cards, () => sendUndo(cards));
}

export function undoCard(card) {
  const own = card?.querySelector(".verdicts").dataset.own;
  if (!own) return;
  history.findLast((step) => `${step.get(card)}` === own)?.delete(card);
  undoStep(new Map([[card, own]]));
}

/** Undoes the last step on this page and goes back to it. False if there is none. */
export function undoLast() {
  while (history.length && !history.at(-1).size) history.pop();
  const step = history.pop();
  if (!step) return false;
  const cards = [...step.keys()];
  for (const card of cards.toReversed()) if (!card.isConnected) originalLists.get(card).prepend(card);
  undoStep(step);
  select(cards[0]);
  return true;
}

export function retry(cards = [...unsaved.keys()]) {
  enqueue(cards, async () => {
    const failed = cards.filter((card) => unsaved.has(card));
    for (const [sendAgain, some] of Map.groupBy(failed, (card) => unsaved.get(card))) {
      await sendAgain(some);
    }
  });
}

export const discard = () => markUnsaved([...unsaved.keys()]);

window.addEventListener("beforeunload", (event) => {
  if (unsaved.size || queued) event.preventDefault();
});
