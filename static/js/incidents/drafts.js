// Keeps what was typed in a form with `data-draft` while the form is replaced, left or reloaded.
// A draft is dropped once the server has answered it, or if the stored value has changed meanwhile.

const FIELDS = "textarea, input:not([type=hidden])";
const nameOf = ({ form, name }) => `draft:${document.body.dataset.user}:${form.dataset.draft}:${name}`;
const fieldsIn = (element) => [...element.querySelectorAll(FIELDS)].filter(({ form }) => form?.dataset.draft);

function restore() {
  for (const field of fieldsIn(document)) {
    const draft = JSON.parse(sessionStorage.getItem(nameOf(field)));
    if (draft?.over === field.defaultValue && field.value === field.defaultValue) field.value = draft.typed;
  }
}

document.addEventListener("input", ({ target: field }) => {
  if (!field.form?.dataset.draft || !field.matches(FIELDS)) return;
  sessionStorage.setItem(nameOf(field), JSON.stringify({ over: field.defaultValue, typed: field.value }));
});

// On the request itself, since its form may have left the page by the time of the answer.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  const names = fieldsIn(elt).map(nameOf);
  xhr.addEventListener("readystatechange", () => {
    if (xhr.status === 200) for (const name of names) sessionStorage.removeItem(name);
  });
});

document.addEventListener("htmx:afterSwap", restore);
restore();
