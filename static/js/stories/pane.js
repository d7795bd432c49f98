// The pane that shows one story, and telling the server how much of it the editor has seen.

import { allCards } from "../desk/cards.js";
import { beginSelectionIn, dropSelection } from "../desk/selection.js";
import { ask } from "../requests.js";
import { markSeen } from "./rows.js";

export const pane = document.getElementById("story-pane");
let wanted = null;
let isLoading = false;
let told = null;

/** The story that the pane shows, unless another is on its way. */
export const shownStory = () => (pane && !pane.inert ? pane.querySelector(".story") : null);

function fill(html) {
  htmx.swap(pane, html, { swapStyle: "innerHTML", settleDelay: 0 });
  pane.inert = false;
}

// One at a time, so that holding J down asks only for the story on which it stops.
async function load() {
  if (isLoading || !wanted) return;
  const request = wanted;
  isLoading = true;
  const answer = await ask(request.url);
  isLoading = false;
  if (wanted !== request) return load();
  if (!answer?.ok) return showMessage("pane-failed", request);
  fill(answer.body);
  if (!request.keepsPlace) pane.scrollTop = 0;
  beginSelectionIn(pane, request.keepsPlace);
  noteSeen();
}

function showMessage(name, request = null) {
  wanted = request;
  dropSelection();
  fill(document.getElementById(name)?.innerHTML ?? pane.innerHTML);
}

/** Until it has come, the story that is still in view takes no key and no click. */
export function showStory(url, { keepsPlace = false } = {}) {
  if (!pane?.checkVisibility()) return;
  // A story that is loaded again before it has first been shown has no place to keep.
  const isUnseen = pane.inert && wanted?.url === url && !wanted.keepsPlace;
  wanted = { url, keepsPlace: keepsPlace && !isUnseen };
  pane.inert = true;
  dropSelection();
  load();
}

export const showNoStory = () => pane && showMessage("pane-idle");
export const reloadStory = () => showStory(wanted?.url ?? location.href, { keepsPlace: true });

/** For when the server is known to answer again. */
export const reloadIfFailed = () => wanted && !pane.inert && !shownStory() && showStory(wanted.url, wanted);

/** Marks the posts that came since the last look, and records this one. */
export function noteSeen() {
  const story = shownStory();
  if (!story?.dataset.look || document.hidden) return;
  const cards = allCards(story.querySelector(".feed[data-url]"));
  const { lastSeen, look, story: id } = story.dataset;
  const posts = Number(story.querySelector("[data-posts]").dataset.posts);
  const highest = Math.max(Number(lastSeen), ...cards.map(({ dataset }) => dataset.post));
  story.dataset.lastSeen ||= highest; // at the first look, only what comes during it is new
  for (const card of cards) card.toggleAttribute("data-unseen", card.dataset.post > Number(story.dataset.lastSeen));
  markSeen(id, posts);
  const state = `${id} ${posts} ${highest}`;
  if (state === told) return;
  told = state;
  ask(look, { fields: { posts, last_post_id: highest } });
}

export function startPane() {
  noteSeen();
  new MutationObserver(noteSeen).observe(pane, { subtree: true, childList: true });
  document.addEventListener("visibilitychange", noteSeen);
  window.addEventListener("online", reloadIfFailed);
}
