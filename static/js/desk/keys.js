// The keyboard. Keys are read by position, so they work with a Japanese input method on.

import { actions, correct, judge } from "./actions.js";
import { chosen, move, moveAcross, select } from "./selection.js";

const VERDICTS = ["lead", "relay", "noise", "not_for_us"];
const MOVES = {
  KeyJ: () => move(1),
  KeyK: () => move(-1),
  KeyH: () => moveAcross(-1),
  KeyL: () => moveAcross(1),
};
const ACTIONS = {
  KeyR: actions.reason,
  KeyC: actions.category,
  KeyG: actions.grade,
  KeyU: actions.undo,
  KeyT: actions.retry,
  KeyX: actions.tick,
  KeyA: actions.tickAll,
  Escape: actions.untick,
  KeyN: actions.showNew,
  KeyO: actions.details,
  KeyV: actions.original,
  KeyP: actions.reveal,
  Slash: actions.search,
};

let pageKeys = () => null;

/** `actionFor(event)` gives the action of a key that this page has a use of its own for. */
export const addKeys = (actionFor) => (pageKeys = actionFor);

// The button of a picker that this key presses.
function choiceFor(picker, code) {
  const key = code.match(/^(?:Digit|Numpad|Key)(\w)$/)?.[1];
  return key && picker.querySelector(`[data-key="${key}"]`);
}

function actionFor(event) {
  const { code, key, shiftKey, repeat, target } = event;
  const digit = code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1];
  const dialog = document.querySelector("dialog[open]");
  if (target.closest("input:not(.tick, .story-tick), textarea, select")) {
    return code === "Escape" && !dialog && (() => (target.blur(), select(chosen())));
  }
  const own = !dialog && !shiftKey && (pageKeys(event) || MOVES[code]);
  if (own) return own;
  if (repeat) return null; // a key held down must not judge the whole list
  if (dialog) {
    const choice = dialog.matches(".picker") && choiceFor(dialog, code);
    return choice && (() => choice.click());
  }
  if (key === "?" || (shiftKey && code === "Slash")) return actions.help;
  if (shiftKey) return null;
  const correction = choiceFor(document.getElementById("grade"), code);
  if (correction) return () => correct(correction);
  return VERDICTS[digit - 1] ? () => judge(VERDICTS[digit - 1]) : ACTIONS[code];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
