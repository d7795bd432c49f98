// Tells colleagues which post is open here, and shows which they have open.

import { watch } from "../channel.js";
import { csrfToken } from "../writing.js";
import { addresses, allCards, feedOf, keepingScrollPosition } from "./cards.js";
import { chosen } from "./selection.js";

const CHECK_MS = 500;
const REPEAT_MS = 15_000; // before the server forgets it

let told = { post: undefined, at: 0 };
let colleagues = [];

function tell(post) {
  if (post === told.post && (!post || performance.now() - told.at < REPEAT_MS)) return;
  const body = new URLSearchParams(post ? { open: post } : { closed: told.post });
  told = { post, at: performance.now() };
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() };
  fetch(addresses.presence, { method: "POST", body, headers, keepalive: true }).catch(() => {});
}

function show() {
  for (const card of allCards()) {
    const names = colleagues.filter(({ post }) => `${post}` === card.dataset.post).map(({ name }) => name);
    const label = card.querySelector(".open");
    if (!label || label.lastElementChild.textContent === names.join(", ")) continue;
    keepingScrollPosition(feedOf(card), () => {
      label.hidden = !names.length;
      label.lastElementChild.textContent = names.join(", ");
    });
  }
}

watch(addresses.presence, ({ open }) => {
  colleagues = open.filter(({ editor }) => `${editor}` !== document.body.dataset.user);
  show();
});
setInterval(() => {
  tell(document.hidden ? undefined : chosen()?.dataset.post);
  show(); // on cards that have come or been replaced
}, CHECK_MS);
window.addEventListener("pagehide", () => tell(undefined));
