"""A connection that is cut after the server has stored a change."""

from contextlib import contextmanager

from tests.running_desk import eventually

# Done in the page: Playwright's routes start and stop while requests pass, and can wait for ever.
LOSE_ANSWERS = """(ending) => {
  const { fetch } = window, { open } = XMLHttpRequest.prototype;
  const isLost = (method, url) => method === "POST" && String(url).endsWith(ending);
  window.fetch = async (url, options) => {
    const response = await fetch(url, options);
    if (isLost(options?.method, url)) throw new TypeError("Failed to fetch");
    return response;
  };
  XMLHttpRequest.prototype.open = function (method, url, ...rest) {
    const cut = () => this.readyState === this.HEADERS_RECEIVED && this.abort();
    if (isLost(method, url)) this.addEventListener("readystatechange", cut);
    open.call(this, method, url, ...rest);
  };
  window.restoreAnswers = () => {
    window.fetch = fetch;
    XMLHttpRequest.prototype.open = open;
  };
}"""


@contextmanager
def answers_lost(page, ending=""):
    """POSTs to addresses with this ending reach the server, but no answer comes back."""
    page.evaluate(LOSE_ANSWERS, ending)
    yield
    eventually(lambda: page.evaluate("pendingFetches") == 0, "the requests to end")
    page.evaluate("restoreAnswers()")
