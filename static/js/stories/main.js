// The keys and buttons of stories. Beside the list, J, K, X and A act on one side: stories or posts.

import { addKeys } from "../desk/keys.js";
import { enterPosts } from "../desk/selection.js";
import { ticked as tickedPosts } from "../desk/ticks.js";
import { act, adoptNotice, merge, tellWhyNot } from "./acting.js";
import { beginChoosing, choose, chosenRow, moveBy } from "./choosing.js";
import { pane, reloadStory, showStory, shownStory, startPane } from "./pane.js";
import { allRows, list, rowOf, startRows, tickedRows } from "./rows.js";

const STORY_KEYS = { KeyY: "take", KeyZ: "snooze", KeyE: "dismiss", KeyM: "merge", KeyF: "send" };

const frame = list?.closest(".stories");
const bar = document.getElementById("ticked-stories");
const isOnList = () => list && !("inPane" in frame.dataset);
const setSide = (isPane) => frame?.toggleAttribute("data-in-pane", isPane);

function setTicks(rows, isTicked) {
  for (const row of rows) row.querySelector(".story-tick").checked = isTicked;
  const count = tickedRows().reduce((sum, row) => sum + row.dataset.state.split(",").length, 0);
  bar.hidden = !count;
  bar.querySelector("output").textContent = count;
}

function startMerge(target, button) {
  const suggestion = button?.closest(".suggestion") ?? shownStory().querySelector(".suggestion");
  if (suggestion) return merge(target, suggestion);
  const panel = document.getElementById("merge-another");
  panel.open = true;
  panel.querySelector("input[type=text]").focus();
}

/** A button in a story is for that story alone. A key is for the ticked ones, if there are any. */
function perform(action, button) {
  const own = button?.closest(".rescue");
  if (own) return act(action, [own]);
  const isBulk = ["take", "snooze", "dismiss"].includes(action);
  const ticked = button && !("ticked" in button.dataset) ? [] : tickedRows();
  if (ticked.length && !isBulk) return tellWhyNot("oneAtATime");
  const target = list ? chosenRow() : shownStory();
  if (!ticked.length && !target) return tellWhyNot("noneChosen");
  // These two need a story that the editor has had the chance to read.
  if (!isBulk && !shownStory()?.dataset.url) return tellWhyNot(target.matches(".strip") ? "oneAtATime" : "noneChosen");
  if (action === "merge") return startMerge(target, button);
  const other = button?.closest(".suggestion")?.dataset.other;
  setTicks(ticked, false);
  setSide(false);
  act(action, ticked.length ? ticked : [target], { other });
}

function backToList() {
  setSide(false);
  if (chosenRow()) choose(chosenRow());
}

function toPosts() {
  if (!shownStory()?.querySelector(".card")) return;
  setSide(true);
  enterPosts();
}

const LIST_KEYS = {
  KeyJ: () => moveBy(1),
  KeyK: () => moveBy(-1),
  KeyL: toPosts,
  KeyX: () => (chosenRow() ? setTicks([chosenRow()], !tickedRows().includes(chosenRow())) : tellWhyNot("noneChosen")),
  KeyA: () => setTicks(allRows(), true),
  KeyN: () => choose(allRows().find((row) => "unseen" in row.dataset) ?? chosenRow()),
};

addKeys(({ code, repeat, target }) => {
  if (STORY_KEYS[code] && (list || pane)) return repeat ? () => {} : () => perform(STORY_KEYS[code]);
  if (code === "Escape" && tickedRows().length) return () => setTicks(tickedRows(), false);
  if (!list) return null;
  if (!isOnList()) return (code === "KeyH" || (code === "Escape" && !tickedPosts().length)) && backToList;
  if (code === "Enter" && !target.closest("a, button, summary")) {
    return chosenRow() && (() => location.assign(chosenRow().querySelector("a").href));
  }
  return (!repeat || code === "KeyJ" || code === "KeyK") && LIST_KEYS[code];
});

const isPlainClick = ({ detail, ctrlKey, metaKey, shiftKey }) => detail && !ctrlKey && !metaKey && !shiftKey;

document.addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("[data-story-do]");
  const action = button?.dataset.storyDo;
  // After the first click of two, the same button belongs to the next story.
  if (action && event.detail > 1) return;
  if (action === "untick") return setTicks(tickedRows(), false);
  if (action === "tickAll") return setTicks(allRows(), true);
  if (action === "reload") return reloadStory();
  if (action) return perform(action, button);
  if (target.matches(".story-tick")) return setTicks([]);

  const link = target.closest("a");
  if (pane?.contains(target) && target.closest(".card")) setSide(true);
  if (!list || !pane?.checkVisibility() || !isPlainClick(event)) return;
  if (list.contains(target) && target.closest(".incident")) {
    event.preventDefault();
    setSide(false);
    choose(target.closest(".incident"));
  } else if (link?.search && link.pathname === shownStory()?.dataset.url) {
    event.preventDefault();
    showStory(link.href);
  }
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-story-status]")) return;
  perform(target.value, target);
  target.blur(); // its list is not replaced while it has the focus
});

// U may take back a verdict on a story that the editor has left since.
document.addEventListener("undone-elsewhere", ({ detail: card }) => {
  const row = rowOf(card.closest(".story")?.dataset.story);
  if (row) choose(row);
});

if (pane) startPane();
adoptNotice();
if (list) {
  startRows();
  list.addEventListener("rows-changed", () => {
    setTicks([]);
    if (pane?.checkVisibility()) beginChoosing();
  });
  if (pane?.checkVisibility()) beginChoosing();
}
