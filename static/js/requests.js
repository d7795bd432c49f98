// Signs every htmx request, and says so when the server or the login has gone.

document.addEventListener("htmx:configRequest", ({ detail }) => {
  // From the cookie, since logging in again in another tab changes the token.
  detail.headers["X-CSRFToken"] = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  document.getElementById("offline").hidden = xhr.status > 0 && xhr.status < 500;
  document.getElementById("logged-out").hidden = xhr.status !== 401;
});
