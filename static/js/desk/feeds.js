// A live list. It polls for its order, and applies it only while the editor is not using the list.

import { later, poll } from "../requests.js";
import { mayRearrange } from "./activity.js";
import { activate, allCards, keepingScrollPosition, parse, scrollerOf } from "./cards.js";
import { beginSelection, chosen, select } from "./selection.js";

const POLL_MS = 1_000;
const COLUMN_POLL_MS = 2_000; // a board has several
const MAX_PAUSE_MS = 15_000;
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
  }

  get shown() {
    return allCards(this.list);
  }

  async poll() {
    const started = performance.now();
    try {
      const headers = { "Held-Posts": this.latest.map(({ dataset }) => dataset.post).join() };
      const answer = await poll(this.element.dataset.url, { headers });
      if (answer?.ok) this.receive(parse(answer.body));
    } finally {
      // A slow list is asked for less often, so that it cannot crowd out verdicts.
      const usual = this.element.closest(".column") ? COLUMN_POLL_MS : POLL_MS;
      const pause = Math.min(MAX_PAUSE_MS, Math.max(usual, 5 * (performance.now() - started)));
      later(() => this.poll(), pause);
    }
  }

  receive(content) {
    const held = new Map([...this.latest, ...this.shown].map((card) => [card.dataset.post, card]));
    this.latest = [...content.querySelector(".cards").children]
      .map((row) => held.get(row.dataset.post) ?? row)
      .filter((row) => row.matches(".card"));
    for (const card of this.shown) {
      if (this.latest.includes(card)) this.leftAt.delete(card);
      else if (!this.leftAt.has(card)) this.leftAt.set(card, performance.now());
      card.toggleAttribute("data-left", this.leftAt.has(card));
    }
    const end = content.querySelector(".feed-end");
    const oldEnd = this.element.querySelector(".feed-end");
    if (!end.isEqualNode(oldEnd)) oldEnd.replaceWith(end);

    if (mayRearrange(this.element)) this.rearrange((card) => this.lingers(card));
    else this.extend();
    this.count();
    this.hasLoaded = true;
    beginWhenLoaded();
  }

  lingers(card) {
    if (card === chosen()) return true;
    return performance.now() - this.leftAt.get(card) < (isReviewed(card) ? LINGER_MS : POLL_MS);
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

export function startFeeds() {
  for (const element of document.querySelectorAll(".feed[data-url]")) {
    const feed = new Feed(element);
    feeds.set(element, feed);
    setTimeout(() => feed.poll(), element.closest(".column") ? 0 : POLL_MS);
  }
  beginWhenLoaded();
}
