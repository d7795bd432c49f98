// A live list. The server pushes its order, which is applied only while the editor is not using the list.

import { watch } from "../channel.js";
import { mayRearrange } from "./activity.js";
import { activate, allCards, keepingScrollPosition, parse, scrollerOf } from "./cards.js";
import { ownHtml, updateFrom, watchOtherCards } from "./pushed_cards.js";
import { beginSelection, chosen, select } from "./selection.js";

const TICK_MS = 1_000;
const LINGER_MS = 15_000; // a reviewed card stays this long, so that its verdict is seen
const MAX_CARDS = 200; // past this, cards far above that have left the list are dropped

const feeds = new Map();
const isReviewed = (card) => card.matches(".reviewed");
const isPending = (card) => card.matches("[data-unsaved], [data-saving], :has(.tick:checked)");

class Feed {
  constructor(element) {
    this.element = element;
    this.list = element.querySelector(".cards");
    this.counter = element.querySelector(".counter button");
    this.latest = allCards(element); // in the server's order; the new ones are not on the page yet
    this.leftAt = new WeakMap();
    this.hasLoaded = !element.closest(".column");
    this.parts = null; // the server's latest answer: `list`, and cards by id
    this.url = element.dataset.url;
    this.stop = watch(this.url, (parts) => this.receive(parts));
  }

  get shown() {
    return allCards(this.list);
  }

  receive(parts) {
    this.parts = parts;
    const content = parse(parts.list);
    const held = new Map([...this.latest, ...this.shown].map((card) => [card.dataset.post, card]));
    updateFrom(parts, held.values());
    this.latest = [...content.querySelector(".cards").children].map(
      ({ dataset: { post } }) => held.get(post) ?? parse(ownHtml(parts[post])).firstElementChild,
    );
    for (const card of this.shown) {
      if (this.latest.includes(card)) this.leftAt.delete(card);
      else if (!this.leftAt.has(card)) this.leftAt.set(card, performance.now());
      card.toggleAttribute("data-left", this.leftAt.has(card));
    }
    const end = content.querySelector(".feed-end");
    const oldEnd = this.element.querySelector(".feed-end");
    if (!end.isEqualNode(oldEnd)) oldEnd.replaceWith(end);

    this.settle();
    this.hasLoaded = true;
    beginWhenLoaded();
  }

  settle() {
    if (mayRearrange(this.element)) this.rearrange((card) => this.lingers(card));
    else this.extend();
    this.count();
  }

  lingers(card) {
    if (card === chosen()) return true;
    return performance.now() - this.leftAt.get(card) < (isReviewed(card) ? LINGER_MS : TICK_MS);
  }

  /** Applies the server's order. A card that has left the list but `stays` keeps its place. */
  rearrange(stays = () => false) {
    const order = [...this.latest];
    let before = null;
    for (const card of this.shown) {
      if (!order.includes(card)) {
        if (stays(card) || isPending(card)) order.splice(order.indexOf(before) + 1, 0, card);
        else card.remove();
      }
      if (card.isConnected) before = card;
    }
    order.forEach((card, index) => {
      if (this.list.children[index] !== card) this.insert(card, this.list.children[index]);
    });
  }

  /** Adds only what belongs below every card, so that someone working down never runs out. */
  extend() {
    const last = this.latest.findLastIndex((card) => card.isConnected);
    if (last >= 0 || this.shown.every(isReviewed)) {
      for (const card of this.latest.slice(last + 1)) this.insert(card, null);
    }
    const isRemovable = (card) =>
      this.leftAt.has(card) && !isPending(card) && card !== chosen() && card.getBoundingClientRect().bottom < 0;
    const spent = this.shown.slice(0, -MAX_CARDS).filter(isRemovable);
    if (spent.length) keepingScrollPosition(this.element, () => spent.forEach((card) => card.remove()));
  }

  insert(card, before) {
    this.list.insertBefore(card, before ?? null);
    activate(card);
  }

  count() {
    const waiting = this.latest.filter((card) => !card.isConnected).length;
    this.counter.hidden = !waiting;
    this.counter.lastElementChild.textContent = waiting;
  }

  showNew() {
    this.rearrange();
    this.count();
    select(this.shown[0]);
    scrollerOf(this.element).scrollTop = 0;
  }
}

// Columns load in any order, and the keys begin in the leftmost.
function beginWhenLoaded() {
  if ([...feeds.values()].every((feed) => feed.hasLoaded)) beginSelection();
}

export function showNew(element) {
  for (const feed of element ? [feeds.get(element)] : [...feeds.values()].reverse()) feed?.showNew();
}

function isPushed(card) {
  const feed = feeds.get(card.closest(".feed"));
  return feed && (!feed.parts || card.dataset.post in feed.parts);
}

const watchTheRest = () => watchOtherCards(() => allCards().filter((card) => !isPushed(card)));

function followFeeds() {
  for (const [element, feed] of feeds) {
    if (element.isConnected && element.dataset.url === feed.url) continue;
    feed.stop();
    feeds.delete(element);
  }
  for (const element of document.querySelectorAll(".feed[data-url]")) {
    if (!feeds.has(element)) feeds.set(element, new Feed(element));
  }
}

/** Lists and cards that are put on the page later are picked up too. */
export function startFeeds() {
  followFeeds();
  watchTheRest();
  beginWhenLoaded();
  new MutationObserver(followFeeds).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-url"] });
  setInterval(() => {
    for (const feed of feeds.values()) if (feed.parts) feed.settle();
    watchTheRest();
  }, TICK_MS);
}
