// Gives each writing request a one-time key, so that the server stores a repeat once
// (newsroom/web/repeats.py), and says "Not saved" when a form gets no answer.

export const KEY_HEADER = "Idempotency-Key";
const KEY_FIELD = "request_key";
const FORM_TIMEOUT_MS = 60_000;

const notSaved = document.getElementById("not-saved"); // absent without a login
const latest = new Map(); // sender: the content and key of its latest request, and if it was answered
let isDoubleClick = false;

// From the cookie, since logging in again in another tab changes the token.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

// `randomUUID` would need HTTPS.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The sender's last key if this repeats a request that is unanswered or double-clicked. */
export function keyFor(sender, content) {
  const last = latest.get(sender);
  if (last?.content === content && (!last.answered || isDoubleClick)) return last.key;
  latest.set(sender, { content, key: newKey() });
  return latest.get(sender).key;
}

const isAnswer = (status) => status > 0 && status < 500 && status !== 401;

export function markAnswered(sender, status) {
  if (isAnswer(status) && latest.has(sender)) latest.get(sender).answered = true;
}

const contentOf = (data) =>
  JSON.stringify([...data], (_, value) =>
    value instanceof File ? [value.name, value.size, value.size && value.lastModified] : value,
  );

/** A form's "Saved" mark speaks of its earlier content. */
const forgetSaved = (form) => form?.querySelector("[data-saved]")?.remove();

/** Puts the notice at the end of the form that was not saved, or takes it away. */
function showSaved(element, saved) {
  const form = element.closest("form:not([hidden])");
  form?.querySelector(".not-saved")?.remove();
  notSaved.hidden = saved || Boolean(form);
  if (saved || !form) return;
  forgetSaved(form);
  const notice = Object.assign(document.createElement("p"), { textContent: notSaved.textContent });
  notice.className = "not-saved notice error errornote";
  notice.role = "alert";
  form.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

function submitCopy(action, data) {
  const copy = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  for (const [name, value] of data) {
    copy.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  HTMLFormElement.prototype.submit.call(document.body.appendChild(copy));
  copy.remove();
}

// A browser leaves the page when a form gets no answer. So the form is first sent from here, and
// then submitted with the same key, for the browser to show the answer that the server has stored.
async function sendForm(event) {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const action = new URL(address, location.href);
  const data = new FormData(form, submitter);
  const key = keyFor(action.pathname, contentOf(data));
  const fileFields = [...form.querySelectorAll("[type=file]")];
  if (fileFields.some(({ files }) => files.length)) {
    // Too large to send twice. In the address, the key is read before the body.
    action.searchParams.set(KEY_FIELD, key);
    return form.setAttribute("action", action);
  }
  event.preventDefault();
  for (const { name } of fileFields) data.delete(name);
  data.set(KEY_FIELD, key);
  data.set("csrfmiddlewaretoken", csrfToken());
  const response = await fetch(action, {
    method: "POST",
    body: data,
    headers: { [KEY_HEADER]: key },
    redirect: "manual",
    signal: AbortSignal.timeout(FORM_TIMEOUT_MS),
  }).catch(() => null);
  const answered = response?.type === "opaqueredirect" || isAnswer(response?.status);
  showSaved(form, answered);
  if (answered) submitCopy(action, data);
}

if (notSaved) {
  addEventListener("click", ({ detail }) => (isDoubleClick = detail > 1), true);
  addEventListener("keydown", () => (isDoubleClick = false), true);
  addEventListener("pageshow", ({ persisted }) => persisted && latest.clear()); // the Back button
  addEventListener("input", ({ target }) => forgetSaved(target.form));
  addEventListener("submit", sendForm);

  addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb !== "post") return;
    detail.headers[KEY_HEADER] = keyFor(detail.path, contentOf(detail.formData));
  });
  addEventListener("htmx:afterRequest", ({ detail: { requestConfig: request, xhr } }) => {
    if (request.verb !== "post") return;
    markAnswered(request.path, xhr.status);
    // A preview that follows the typing saves nothing.
    const wasPressed = ["submit", "click"].includes(request.triggeringEvent?.type);
    if (wasPressed) showSaved(request.elt, isAnswer(xhr.status));
  });
}
