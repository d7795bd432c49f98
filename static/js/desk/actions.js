// What an editor can do, whether by key or by a button with `data-do` or `data-verdict`.

import { addresses, allCards, feedOf, isInView } from "./cards.js";
import { showNew } from "./feeds.js";
import { discard, give, retry, saveCorrection, undoCard, undoChange, undoLast } from "./saving.js";
import { move, select, selected } from "./selection.js";
import { setTicks, ticked } from "./ticks.js";

const cardOf = (button) => button?.closest(".card");

// A card's own button is for that card alone. Otherwise the ticked ones come first.
function targets(button) {
  if (cardOf(button)) return [cardOf(button)];
  if (ticked().length) return ticked();
  const card = selected();
  if (card && isInView(card)) return [card];
  select(card); // never a verdict on a post that cannot be seen
  return [];
}

function giveAndAdvance(cards, choice, button) {
  if (!cards.length) return;
  give(cards, choice);
  setTicks(cards, false);
  if (button) return; // moving on may scroll, and the pointer is on the page
  select(cards.at(-1));
  move(1);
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

function tickAll() {
  const card = ticked()[0] ?? selected();
  if (card) setTicks(allCards(feedOf(card)).filter((c) => !c.matches(".reviewed")), true);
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
  undo: () => undoLast() || (selected() && isInView(selected()) && undoCard(selected())),
  undoCard: (button) => undoCard(cardOf(button)),
  undoCorrection: (button) => undoChange(cardOf(button), button.dataset.field, button.dataset.id),
  retry: (button) => retry(cardOf(button) ? [cardOf(button)] : undefined),
  discard,
  tick: () => selected() && setTicks([selected()], !ticked().includes(selected())),
  tickAll,
  untick: () => setTicks(ticked(), false),
  showNew: (button) => showNew(button && feedOf(button)),
  reveal: (button) => (cardOf(button) ?? selected())?.querySelector(".media")?.classList.toggle("blurred"),
  details: () => selected()?.querySelector("a.details")?.click(),
  original: () => selected()?.querySelector("a.original")?.click(),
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
