// Which card the keys act on. It stays with its post, whatever arrives around it.

import { allCards, feedOf, isInView } from "./cards.js";

let current = null;
let chosenByEditor = Boolean(document.querySelector("[data-opened]"));

export const selected = () => (current?.isConnected ? current : null);
/** As `selected`, but not the card that a page merely begins on. */
export const chosen = () => (chosenByEditor ? selected() : null);

function mark(card) {
  current?.removeAttribute("aria-current");
  current = card;
  card?.setAttribute("aria-current", "true");
}

export function select(card) {
  if (!card) return;
  chosenByEditor = true;
  mark(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function move(steps) {
  const cards = allCards(selected()?.closest(".column") ?? document);
  select(cards[cards.indexOf(selected()) + steps] ?? selected());
}

export function moveAcross(steps) {
  const feeds = [...document.querySelectorAll(".column .feed:has(.card)")];
  const feed = feeds[feeds.indexOf(selected() && feedOf(selected())) + steps];
  if (!feed) return;
  const { top } = feed.getBoundingClientRect();
  select(allCards(feed).find((card) => card.getBoundingClientRect().bottom > top));
}

export function restoreSelection() {
  if (chosen()) return;
  if (current) chosenByEditor = false;
  const first = allCards().find(isInView) ?? allCards()[0];
  // Columns load in any order, and the keys begin in the leftmost.
  if (!selected() || !isInView(current) || feedOf(current) !== feedOf(first)) mark(first);
}

for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => {
    const card = target.closest(".card");
    if (!card) return;
    chosenByEditor = true;
    mark(card);
  });
}
