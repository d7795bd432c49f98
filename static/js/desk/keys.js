// The keyboard. Keys are read by position, so they work with a Japanese input method on.

import { isInView, move, select, selected } from "./selection.js";

const judgedIds = [];

function judge(digit) {
  const card = selected();
  if (!card) return;
  if (!isInView(card)) return select(card); // never a verdict on a post that cannot be seen
  card.querySelector(`[data-key="${digit}"]`).click();
  move(1);
}

function undo() {
  const card = document.getElementById(judgedIds.at(-1));
  const button = card?.querySelector(".undo");
  if (!button) return;
  judgedIds.pop();
  button.click();
  select(card);
}

document.addEventListener("submit", ({ target }) => {
  if (target.matches(".verdicts")) judgedIds.push(target.closest(".card").id);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
  if (event.target.closest("input, textarea, select")) return;
  const digit = event.code.match(/^(?:Digit|Numpad)([1-4])$/)?.[1];
  if (event.code === "KeyJ") move(1);
  else if (event.code === "KeyK") move(-1);
  else if (event.repeat) return; // a key held down must not judge the whole list
  else if (event.code === "KeyU") undo();
  else if (digit) judge(digit);
  else return;
  event.preventDefault();
});
