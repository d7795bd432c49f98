// Opens the dialog for a card's "Add phrase" and "Mute author".

const MAX_SELECTION = 300;

const dialog = document.getElementById("rule-dialog");
const opener = (event) => event.target.closest("[data-rule-dialog]");

// Pressing the button must not drop the selection that it is about.
document.addEventListener("mousedown", (event) => opener(event) && event.preventDefault());

document.addEventListener("click", (event) => {
  const button = opener(event);
  if (!button) return;
  const selection = window.getSelection();
  const isOnCard = button.closest(".card")?.contains(selection.anchorNode);
  const text = isOnCard ? [...selection.toString()].slice(0, MAX_SELECTION).join("") : "";
  htmx.ajax("GET", button.dataset.ruleDialog, { source: dialog, values: { text } });
});

dialog.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== dialog || dialog.open) return;
  dialog.showModal();
  dialog.querySelector("textarea, select")?.focus();
});

// A key pressed here is no verdict on the card behind.
dialog.addEventListener("keydown", (event) => event.stopPropagation());
