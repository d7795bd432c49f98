// Which card the keys act on. It is remembered by id, so it survives every swap.

let selectedId = null;
let chosenByEditor = false;

export const selected = () => document.getElementById(selectedId);

export function isInView(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}

function mark(card) {
  selected()?.removeAttribute("aria-current");
  selectedId = card?.id ?? null;
  card?.setAttribute("aria-current", "true");
}

export function select(card) {
  if (!card) return;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  mark(card);
}

export function move(steps) {
  const cards = [...document.querySelectorAll(".card")];
  select(cards[cards.indexOf(selected()) + steps]);
}

function restoreSelection() {
  const card = selected();
  if (card && (chosenByEditor || isInView(card))) return mark(card);
  chosenByEditor = false;
  mark([...document.querySelectorAll(".card")].find(isInView));
}

for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => {
    const card = target.closest(".card");
    if (!card) return;
    chosenByEditor = true;
    mark(card);
  });
}
document.addEventListener("htmx:afterSwap", restoreSelection);
restoreSelection();
