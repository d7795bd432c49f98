"""Seconds from sending a lead to its card in Chromium, with 100 pages open and 100 posts a second.

python -m benchmarks.speed.latency [--database NAME...] [--seconds N] [--pages N]
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, parser_for, warm_desk
from benchmarks.speed.editors import Timers, open_pages
from benchmarks.speed.reporting import percentile, print_table
from tests.browser.chromium import find_chromium
from tests.running_desk import PATIENCE

PAGE = "/posts/?leads=on&order=newest&show=all"  # every new lead appears at its top
ONE_LEAD_IN = 23  # a prime, so that leads meet every phase of the server's rounds
LAST_CARD_SECONDS = 4
LOG_IN = """
from benchmarks.speed.large_desk import log_in
User.objects.bulk_create(User(username=f"editor{{number}}") for number in range({editors}))
print(log_in())
"""
RECORD_CARD_TIMES = """() => {
  window.shown = {};
  new MutationObserver(() => {
    for (const card of document.querySelectorAll(".feed .card")) {
      window.shown[card.dataset.post] ??= Date.now() / 1000;
    }
  }).observe(document.querySelector(".feed"), { childList: true, subtree: true });
}"""


@contextmanager
def open_page(desk: MeasuredDesk) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        cookies = [{"name": n, "value": v, "url": desk.url} for n, v in desk.client.cookies.items()]
        page.context.add_cookies(cookies)
        page.goto(desk.url + PAGE)
        page.evaluate(RECORD_CARD_TIMES)
        yield page


def web_cpu_seconds(desk: MeasuredDesk) -> float:
    web = psutil.Process(desk.parts()["web"])
    return sum(sum(process.cpu_times()[:2]) for process in (web, *web.children(recursive=True)))


def rows(database: str, seconds: int, pages: int) -> Iterator[list[object]]:
    mixed = traffic.stream_with_leads(ONE_LEAD_IN)
    sent: dict[str, float] = {}
    with warm_desk(database) as desk, open_page(desk) as page:
        _, [_, *editors] = json.loads(desk.python(LOG_IN.format(editors=pages - 1)))
        with Timers(open_pages(desk.port, editors, defaultdict(list))):
            time.sleep(LAST_CARD_SECONDS)  # every page gets its first cards
            before = web_cpu_seconds(desk)
            ends_at = time.monotonic() + seconds
            for batch in takewhile(lambda _: time.monotonic() < ends_at, traffic.paced(mixed)):
                sent |= dict.fromkeys((post["id"] for post in batch), time.time())
                desk.send(batch)
            cost = f"{(web_cpu_seconds(desk) - before) / (time.time() - min(sent.values())):.0%}"
            desk.drain()
            time.sleep(LAST_CARD_SECONDS)
        shown, scored = page.evaluate("window.shown"), desk.times("scored_at")
        # A copy is folded under the card of the post that it copies.
        leads = desk.sql(
            "SELECT id, external_id FROM posts_post WHERE lead AND copy_key IN"
            " (SELECT copy_key FROM posts_post GROUP BY copy_key HAVING count(*) = 1)"
        )
    cards = {name: shown.get(str(id), float("inf")) for id, name in leads if name in sent}
    for stage, times, target in (("Scored", scored, ""), ("On the screen", cards, "p95 ≤ 0.5 s")):
        waits = [times[name] - sent[name] for name in cards]
        figures = [f"{percentile(waits, percent):.2f} s" for percent in (50, 95, 100)]
        yield [DATABASES[database], stage, len(waits), *figures, target, cost]


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--seconds", type=int, default=25)
    parser.add_argument("--pages", type=int, default=100, help="with the one in Chromium")
    options = parser.parse_args()
    print_table(
        "From arrival to the editor's screen",
        ["Database", "Until", "Leads", "Median", "p95", "Longest", "Target", "Web CPU"],
        [
            row
            for database in options.database
            for row in rows(database, options.seconds, options.pages)
        ],
    )


if __name__ == "__main__":
    main()
