// A button with `data-copy` puts the text of the element that it names on the clipboard.
// With `data-from`, that text is first fetched.

import { ask } from "../requests.js";

const CONFIRM_MS = 2_000;

// Not navigator.clipboard, which a desk that is served over plain HTTP does not have.
function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  if (button.dataset.from) {
    const answer = await ask(button.dataset.from);
    if (!answer?.ok) return;
    source.textContent = answer.body;
  }
  if (!copy(source.value ?? source.textContent)) {
    source.hidden = false; // so that it can be copied by hand
    return;
  }
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.label), CONFIRM_MS);
});
