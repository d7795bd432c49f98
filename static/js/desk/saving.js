// A verdict that did not reach the database is shown as unsaved until it is given again.

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) detail.elt.closest(".card")?.toggleAttribute("data-unsaved", true);
});
