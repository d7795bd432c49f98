"""Controls a page's timers through Playwright's clock, so that tests do not wait for them."""

from datetime import UTC, datetime, timedelta

from tests.running_desk import eventually

COUNT_FETCHES = """{
  const original = window.fetch;
  window.pendingFetches = 0;
  window.fetch = (...request) => {
    window.pendingFetches += 1;
    return original(...request).finally(() => (window.pendingFetches -= 1));
  };
}"""


def install_clock(context, *, paused):
    """A paused page neither polls nor lets anything expire until a test advances its clock."""
    context.add_init_script(COUNT_FETCHES)
    now = datetime.now(UTC)
    if paused:
        context.clock.install(time=now - timedelta(hours=1))  # `pause_at` only goes forward
        context.clock.pause_at(now)
    else:
        context.clock.install(time=now)


def is_idle(page):
    from playwright.sync_api import Error

    try:
        return page.evaluate("pendingFetches") == 0
    except Error as error:
        if "Execution context was destroyed" in error.message:  # the next page is loading
            return False
        raise


def advance(page, seconds):
    """Waits for pending requests first, which the jump would otherwise make time out."""
    eventually(lambda: is_idle(page), "the page's requests")
    page.clock.fast_forward(seconds * 1000)


def advance_until(page, condition, seconds=1):
    """`seconds` is the interval of the timer that the test would otherwise wait for."""

    def advanced():
        if condition():
            return True
        advance(page, seconds)
        return False

    eventually(advanced, "the page to change", pause=0.25)


def advance_until_visible(locator, seconds=1):
    advance_until(locator.page, locator.is_visible, seconds)
