// Refuses a file that is too large before it is sent, and shows that a long upload is under way.

const form = document.getElementById("upload");
const { file: field } = form.elements;
const progress = form.querySelector("progress");

field.addEventListener("change", () => {
  const tooLarge = field.files[0]?.size > Number(field.dataset.limit);
  field.setCustomValidity(tooLarge ? field.dataset.tooLarge : "");
  if (tooLarge) field.reportValidity();
});

function setBusy(busy) {
  progress.hidden = !busy;
  form.querySelector("button").disabled = busy;
}

form.addEventListener("submit", () => setBusy(true));
window.addEventListener("pageshow", () => setBusy(false)); // after the Back button
