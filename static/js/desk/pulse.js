// Keeps the cards on the page current: colleagues' verdicts, edits, deletions, who has what open.

import { later, poll } from "../requests.js";
import { addresses, allCards, feedOf, keepingScrollPosition, update } from "./cards.js";
import { chosen } from "./selection.js";

const PULSE_MS = 1_000;
const REPEAT_OPEN_MS = 5_000;
const MAX_POSTS = 1_000;

let told = { post: null, at: 0 };

// Reporting the open post is a write, so do it only when it has changed or is about to expire.
function openPost() {
  const post = document.hidden ? null : chosen()?.dataset.post;
  if (!post || (post === told.post && performance.now() - told.at < REPEAT_OPEN_MS)) return "";
  told = { post, at: performance.now() };
  return post;
}

function showOpen(card, names = []) {
  const label = card.querySelector(".open");
  if (!card.isConnected || label.lastElementChild.textContent === names.join(", ")) return;
  keepingScrollPosition(feedOf(card), () => {
    label.hidden = !names.length;
    label.lastElementChild.textContent = names.join(", ");
  });
}

async function pulse() {
  const cards = allCards().slice(-MAX_POSTS);
  if (!cards.length) return;
  const stamps = new Map(cards.map((card) => [card, card.dataset.stamp]));
  const byPost = new Map();
  for (const [{ dataset }, stamp] of stamps) {
    // Two columns may hold one post in different states, and then one of them is stale.
    byPost.set(dataset.post, (byPost.get(dataset.post) ?? stamp) === stamp ? stamp : "");
  }
  const fields = { posts: [...byPost.keys()], stamps: [...byPost.values()], open: openPost() };
  const answer = await poll(addresses.pulse, { fields });
  if (!answer?.ok) return;
  for (const card of cards) {
    const html = answer.body.cards[card.dataset.post];
    // A card that changed meanwhile has had a verdict that this answer may not know.
    if (html && card.dataset.stamp === stamps.get(card)) update(card, html);
    showOpen(card, answer.body.open[card.dataset.post]);
  }
}

export async function startPulse() {
  const started = performance.now();
  try {
    await pulse();
  } finally {
    later(startPulse, Math.max(PULSE_MS / 4, PULSE_MS - (performance.now() - started)));
  }
}
