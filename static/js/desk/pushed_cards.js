// Brings cards up to date from what the server pushes. A live list's answer has its own cards, and
// one more watch covers all the others on the page.

import { watch } from "../channel.js";
import { addresses, update } from "./cards.js";

const MAX_POSTS = 200;

const applied = new WeakMap(); // card: the HTML that was last pushed for it
let others = { url: null, stop: () => {} };

/** A pushed card as this editor sees it. */
export const ownHtml = (part) => part[document.body.dataset.user] ?? part.others;

export function updateFrom(parts, cards) {
  for (const card of cards) {
    const html = parts[card.dataset.post] && ownHtml(parts[card.dataset.post]);
    // The same HTML again is no news, and may be older than the answer to a verdict.
    if (!html || html === applied.get(card)) continue;
    applied.set(card, html);
    update(card, html);
  }
}

/** `findCards` gives the cards that no live list keeps current. */
export function watchOtherCards(findCards) {
  const ids = [...new Set(findCards().map(({ dataset }) => dataset.post))].slice(-MAX_POSTS);
  const url = ids.length ? `${addresses.cards}?posts=${ids.sort()}` : null;
  if (url === others.url) return;
  others.stop();
  others = { url, stop: url ? watch(url, (parts) => updateFrom(parts, findCards())) : () => {} };
}
