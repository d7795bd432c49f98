// The Enter that confirms a conversion submits nothing, and the Esc that cancels one closes nothing.
// Safari ends the composition before it sends that key, which only its key code then gives away.

const IME_KEY_CODE = 229;

document.addEventListener(
  "keydown",
  (event) => {
    if (!event.isComposing && event.keyCode !== IME_KEY_CODE) return;
    if (!event.target.matches("input, textarea") || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
