// Requests that change cards reach the server one at a time, and in order for each card and
// kind. One that fails stays here, marked as unsaved, until it is sent again or discarded.
//
// A request has `cards`, a `kind`, a `url`, and `fields()`, which is null if nothing is left to send.
// It may have `onSaved(body)`, and the request that it `undoes`.

import { ask } from "../requests.js";
import { newKey } from "../writing.js";
import { allCards, update } from "./cards.js";

const bar = document.getElementById("unsaved");
const outbox = new Set();
let marked = [];
let isSending = false;
let hasMore = false;

export const isWaiting = (request) => outbox.has(request);

function showStates() {
  const waiting = new Set([...outbox].flatMap(({ cards }) => cards));
  const unsaved = new Set([...outbox].flatMap(({ cards, failed }) => (failed ? cards : [])));
  for (const card of [...marked, ...waiting]) {
    card.toggleAttribute("data-saving", isSending && waiting.has(card));
    card.toggleAttribute("data-unsaved", unsaved.has(card));
  }
  marked = [...waiting];
  bar.hidden = !unsaved.size;
  bar.querySelector("output").textContent = unsaved.size;
  bar.querySelector(".cause").textContent = [...outbox].findLast(({ refusal }) => refusal)?.refusal ?? "";
}

const earlierThan = (request) => [...outbox].slice(0, Math.max(0, [...outbox].indexOf(request)));

// A refused request may never go through, so it holds up only its own undo.
const holdsUp = (earlier, request) =>
  earlier === request.undoes ||
  (!earlier.refusal && earlier.kind === request.kind && earlier.cards.some((card) => request.cards.includes(card)));

async function send(request) {
  const fields = request.fields();
  if (!fields) return void outbox.delete(request);
  const { mayBeStored } = request;
  request.mayBeStored = true;
  const answer = await ask(request.url, { fields, key: (request.key ??= newKey()) });
  // Not by the status alone: a proxy's own login page is a 200 too.
  const { cards: saved, error } = answer?.body ?? {};
  if (error) Object.assign(request, { refusal: error, key: null, mayBeStored });
  if (!saved) return;

  // Retrying a refused request must not overwrite this later one.
  for (const earlier of earlierThan(request)) if (earlier.kind === request.kind) remove(earlier, request.cards);
  outbox.delete(request);
  request.onSaved?.(answer.body);
  for (const card of new Set([...request.cards, ...allCards()])) {
    if (saved[card.dataset.post]) update(card, saved[card.dataset.post]);
  }
}

async function sendRound() {
  for (const request of outbox) {
    const mayGo = !request.refusal && !earlierThan(request).some((earlier) => holdsUp(earlier, request));
    if (mayGo) await send(request);
    request.failed = true; // if it is still here
    showStates();
  }
}

async function sendAll() {
  hasMore = true;
  if (isSending) return showStates();
  isSending = true;
  showStates();
  while (hasMore) {
    hasMore = false;
    await sendRound().catch(reportError);
  }
  isSending = false;
  showStates();
}

export function enqueue(request) {
  outbox.add(request);
  sendAll();
}

function remove(request, cards) {
  request.cards = request.cards.filter((card) => !cards.includes(card));
  if (!request.cards.length) outbox.delete(request);
}

/** Takes the cards out of a request. False if it is too late, as the server may have stored it. */
export function cancel(request, cards) {
  if (request.mayBeStored || !outbox.has(request)) return false;
  remove(request, cards);
  showStates();
  return true;
}

export function retry() {
  for (const request of outbox) request.refusal = null;
  sendAll();
}

/** Drops the requests that have failed, and returns them. */
export function discardFailed() {
  const failed = [...outbox].filter((request) => request.failed);
  for (const request of failed) outbox.delete(request);
  showStates();
  return failed;
}

window.addEventListener("beforeunload", (event) => {
  if (outbox.size) event.preventDefault();
});
