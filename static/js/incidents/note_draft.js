// Keeps a half-typed note while another button or link on the incident's page loads it afresh.

const field = document.querySelector("[data-draft] textarea");
const name = `note:${field.form.dataset.draft}`;
let submitted = null;

addEventListener("submit", ({ target }) => (submitted = target === field.form ? field.value : null), true);

addEventListener("pagehide", () => {
  const isSaved = field.value === submitted && !field.form.querySelector(".not-saved");
  if (field.value && !isSaved) sessionStorage.setItem(name, field.value);
  else sessionStorage.removeItem(name);
});

field.value ||= sessionStorage.getItem(name) ?? "";
