// What an editor can do, whether by key or by a button with `data-do` or `data-verdict`.

import { addresses, allCards, feedOf } from "./cards.js";
import { showNew } from "./feeds.js";
import { play } from "./media.js";
import { retry } from "./outbox.js";
import { discard, give, saveCorrection, undoLast, undoOnCard } from "./saving.js";
import { keyTarget, movePast } from "./selection.js";
import { setTicks, ticked } from "./ticks.js";

const cardOf = (button) => button?.closest(".card");

// A card's own button is for that card alone. Otherwise the ticked ones come first.
function targets(button) {
  if (cardOf(button)) return [cardOf(button)];
  if (ticked().length) return ticked();
  const card = keyTarget();
  return card ? [card] : [];
}

function giveAndAdvance(cards, choice, button) {
  if (!cards.length) return;
  give(cards, choice);
  setTicks(cards, false);
  if (!button) movePast(cards.at(-1)); // moving on may scroll, which must not happen under a pointer
}

export const judge = (verdict, button) => giveAndAdvance(targets(button), { verdict }, button);

/** `choice` is a button of the grade picker. The selection stays, since a verdict is still due. */
export function correct(choice, cards = targets()) {
  if (cards.length) saveCorrection(cards, choice.dataset.field, choice.value);
}

function pick(name, button, onChoice) {
  const cards = targets(button);
  if (!cards.length) return;
  const dialog = document.getElementById(name);
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    dialog.close(); // first, since closing gives the focus back
    if (event.submitter.value) onChoice(event.submitter, cards);
  };
  dialog.showModal();
}

const pickVerdict = (name, verdict, button) =>
  pick(name, button, ({ value }, cards) =>
    giveAndAdvance(cards, { verdict: verdict(cards), [name]: value }, button));

// Giving a category keeps one's own "relay" or "not for us".
function verdictForCategory(cards) {
  const own = cards[0].querySelector("[data-verdict][aria-pressed=true]")?.dataset.verdict;
  return cards.length === 1 && own && own !== "noise" ? own : "lead";
}

function tick() {
  const card = keyTarget();
  if (card) setTicks([card], !ticked().includes(card));
}

function tickAll() {
  const card = ticked()[0] ?? keyTarget();
  if (card) setTicks(allCards(feedOf(card)).filter((c) => !c.matches(".reviewed")), true);
}

// The panel is only hidden when it is closed, so that what was typed in it stays.
function verify(button) {
  const panel = cardOf(button).querySelector(".checking");
  panel.hidden = !panel.hidden;
  if (!panel.firstChild) htmx.ajax("GET", button.dataset.url, { source: panel, target: panel });
}

function search() {
  const words = document.getElementById("words");
  if (words) words.focus();
  else window.location.assign(addresses.search);
}

export const actions = {
  reason: (button) => pickVerdict("reason", () => "noise", button),
  category: (button) => pickVerdict("category", verdictForCategory, button),
  grade: (button) => pick("grade", button, correct),
  undo: undoLast,
  undoCard: (button) => undoOnCard(cardOf(button), "verdict"),
  undoCorrection: (button) => undoOnCard(cardOf(button), button.dataset.field),
  retry,
  discard,
  tick,
  tickAll,
  untick: () => setTicks(ticked(), false),
  showNew: (button) => showNew(button && feedOf(button)),
  reveal: (button) => (button?.closest(".media") ?? keyTarget()?.querySelector(".media"))?.classList.toggle("blurred"),
  play,
  verify,
  details: () => keyTarget()?.querySelector("a.details")?.click(),
  original: () => keyTarget()?.querySelector("a.original")?.click(),
  search,
  help: () => document.getElementById("help").showModal(),
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do], [data-verdict]");
  // The first click may have opened or closed a picker, so the second would hit something else.
  if (event.detail > 1 && (button || event.target.closest(".picker"))) return event.preventDefault();
  if (button?.dataset.verdict) judge(button.dataset.verdict, button);
  else if (button) actions[button.dataset.do](button);
});
