"""Controls a page's own timers through Playwright's clock, so that tests do not wait for them.

What the server pushes needs no clock: `expect` it.
"""

from datetime import UTC, datetime, timedelta

from tests.running_desk import eventually

# Requests are counted, and never time out, which a jump of the clock would make them do.
WATCH_REQUESTS = """{
  const original = window.fetch;
  window.pendingFetches = 0;
  window.fetch = (url, options) => {
    window.pendingFetches += 1;
    return original(url, { ...options, signal: null }).finally(() => (window.pendingFetches -= 1));
  };
}"""


def install_clock(context, *, paused):
    """On a paused page nothing expires or is rearranged by time until a test advances its clock."""
    context.add_init_script(WATCH_REQUESTS)
    now = datetime.now(UTC)
    if paused:
        context.clock.install(time=now - timedelta(hours=1))  # `pause_at` only goes forward
        context.clock.pause_at(now)
    else:
        context.clock.install(time=now)


def advance(page, seconds):
    page.clock.fast_forward(seconds * 1000)


def advance_until(page, condition, seconds=1):
    """`seconds` is the interval of the timer that the test would otherwise wait for."""
    eventually(lambda: condition() or advance(page, seconds), "the page to change", pause=0.1)


def advance_until_visible(locator, seconds=1):
    advance_until(locator.page, locator.is_visible, seconds)
