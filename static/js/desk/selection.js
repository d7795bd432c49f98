// Which card the keys act on. Once a page has begun, only the editor selects a card: if the selected
// one goes, nothing takes its place.

import { allCards, feedOf, isInView, keepingScrollPosition } from "./cards.js";

const hint = document.getElementById("none-selected");
const hasKeys = !matchMedia("(pointer: coarse)").matches; // on a phone, a list begins with no post open
const allFeeds = () => [...document.querySelectorAll(".feed")];

let current = null;
let isChosen = false; // by the editor, as opposed to the card that a list begins on
let lastOfList = null; // the card whose verdict left nothing to move on to
let hasBegun = false;

// Names this entry of the browser's history, so that Back and a reload find its selection.
if (!history.state?.visit) history.replaceState({ visit: `visit-${Math.random()}` }, "");
export const { visit } = history.state;

export const selected = () => (current?.isConnected ? current : null);
export const chosen = () => (isChosen ? selected() : null);

function mark(card, byEditor = true) {
  current?.removeAttribute("aria-current");
  card?.setAttribute("aria-current", "true");
  [current, isChosen, lastOfList, hasBegun] = [card, byEditor, null, true];
  hint.hidden = true;
  if (!byEditor) return;
  const place = { feed: card && allFeeds().indexOf(feedOf(card)), post: card?.dataset.post };
  sessionStorage.setItem(visit, JSON.stringify(place));
}

export function select(card) {
  if (!card) return;
  mark(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The card that a key may act on. Without one, it shows the editor why the key did nothing. */
export function keyTarget() {
  if (selected() && isInView(current)) return current;
  if (chosen()) return void select(current);
  if (current) mark(null, false);
  hint.hidden = false;
}

export function move(steps) {
  const from = chosen() ?? (selected() && isInView(current) ? current : lastOfList);
  if (!from?.isConnected) return select(allCards().find(isInView) ?? allCards()[0]);
  const cards = allCards(from.closest(".column") ?? document);
  if (from === lastOfList && steps < 0) select(from);
  else select(cards[cards.indexOf(from) + steps] ?? selected());
}

/** After a verdict. A post's own page stays on that post. */
export function movePast(card) {
  const cards = allCards(feedOf(card));
  const next = "opened" in feedOf(card).dataset ? card : cards[cards.indexOf(card) + 1];
  if (next) return select(next);
  document.activeElement.blur(); // or returning to the window would select it again
  mark(null);
  lastOfList = card;
}

export function moveAcross(steps) {
  const feeds = [...document.querySelectorAll(".column .feed:has(.card)")];
  const from = selected() ?? lastOfList;
  const feed = feeds[feeds.indexOf(from && feedOf(from)) + steps];
  if (!feed) return;
  const { top } = feed.getBoundingClientRect();
  select(allCards(feed).find((card) => card.getBoundingClientRect().bottom > top));
}

/** Selects what the editor left selected here, or else the opened post or a live list's first. */
export function beginSelection() {
  if (hasBegun) return;
  const left = JSON.parse(sessionStorage.getItem(visit));
  const [opened, first] = ["[data-opened]", ".feed[data-url]:not(.story *)"].map((feed) => document.querySelector(`${feed} .card`));
  if (left) {
    hasBegun = true;
    select(allFeeds()[left.feed]?.querySelector(`.card[data-post="${left.post}"]`));
  } else if (opened ?? (hasKeys && first)) {
    mark(opened ?? first, Boolean(opened));
  }
}

/** While a story's posts are being replaced. */
export const dropSelection = () => mark(null, false);

/** On a story's first post, or with `isReturn` on the one that was selected there, if it still is there. */
export function beginSelectionIn(pane, isReturn) {
  const left = isReturn && JSON.parse(sessionStorage.getItem(visit));
  mark(pane.querySelector(left ? `.card[data-post="${left.post}"]` : ".feed[data-url] .card"));
}

export const enterPosts = () => select(selected() ?? allCards()[0]);

// Choosing a card opens it and moves the others. So the pointer chooses only once its click is over,
// and the second half of a double click, which may fall on another card, chooses nothing.
let isPressed = false;
document.addEventListener("mousedown", (event) => {
  isPressed = true;
  if (event.detail > 1 && !current?.contains(event.target) && event.target.closest(".card")) event.preventDefault();
});
for (const type of ["mouseup", "keydown"]) document.addEventListener(type, () => (isPressed = false), true);

document.addEventListener("focusin", ({ target }) => {
  if (!isPressed && target.closest(".card")) mark(target.closest(".card"));
});
document.addEventListener("click", ({ target, detail }) => {
  const card = target.closest(".card");
  if (card && detail < 2 && !target.matches(".tick")) keepingScrollPosition(feedOf(card), () => mark(card));
});
