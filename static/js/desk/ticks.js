// Ticking posts for a bulk verdict.

const bar = document.getElementById("ticked");

export const ticked = () => [...document.querySelectorAll(".card:has(.tick:checked)")];

function count() {
  bar.hidden = !ticked().length;
  bar.querySelector("output").textContent = ticked().length;
}

export function setTicks(cards, isTicked) {
  for (const card of cards) card.querySelector(".tick").checked = isTicked;
  count();
}

document.addEventListener("change", ({ target }) => target.matches(".tick") && count());
