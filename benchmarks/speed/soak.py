"""The memory of a whole desk over an hour, at 100 posts a second with an editor watching.

python -m benchmarks.speed.soak [--database NAME...] [--minutes N]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from statistics import linear_regression

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, parser_for, warm_desk
from benchmarks.speed.editors import Browser, OpenPage, Timers, logged_in
from benchmarks.speed.reporting import print_table

ONE_LEAD_IN = 100
PAGES = (
    "/",
    "/posts/?leads=on&order=newest",
    "/incidents/",
    "/posts/?q=火事&show=all",
    "/api/v1/posts/ranked/",
)
PAGE_VIEW_SECONDS = 5
ROWS = 6


def memory_by_minute(desk: MeasuredDesk, minutes: int) -> Iterator[tuple[int, float, float]]:
    """After each minute, the posts that were sent so far, all the memory, and the files' part."""
    posts = traffic.stream_with_leads(ONE_LEAD_IN)
    lists, pages, sent = traffic.paced(posts, 1), cycle(PAGES), 0
    for minute in range(minutes):
        for second in range(PAGE_VIEW_SECONDS, 61, PAGE_VIEW_SECONDS):
            while sent < (60 * minute + second) * traffic.LIVE_PER_SECOND:
                desk.send(batch := next(lists))
                sent += len(batch)
            desk.client.get(next(pages)).raise_for_status()
        own, files = desk.megabytes()
        print(f"Minute {minute + 1}: {own:,.0f} + {files:,.0f} MB", file=sys.stderr, flush=True)
        yield sent, own + files, files


def measure(database: str, minutes: int) -> None:
    with warm_desk(database) as desk:
        parts = desk.parts()
        editor = Browser(
            desk.port, logged_in(desk.client.cookies["hinomi_session"]), defaultdict(list)
        )
        with Timers(OpenPage(editor, ["/posts/"]).timers()):
            samples = dict(enumerate(memory_by_minute(desk, minutes), 1))
        desk.drain()
        unscored = desk.status()["unscored"]
        assert desk.parts() == parts, f"A part was restarted:\n{desk.log}"
    shown = sorted({1, *range(minutes, 0, -max(1, minutes // ROWS))})
    print_table(
        f"The soak, on {DATABASES[database]}",
        ["Minute", "Posts", "Memory, MB", "Of that, mapped files"],
        [[minute, *(f"{figure:,.0f}" for figure in samples[minute])] for minute in shown],
    )
    late = range(minutes // 2 or 1, minutes + 1)
    slope = linear_regression(late, [samples[minute][1] for minute in late]).slope
    most = max(memory for _, memory, _ in samples.values())
    print(
        f"At most {most:,.0f} MB, and {slope:+.1f} MB a "
        f"minute in the second half (target: 1,200 MB, and flat). Left unscored: {unscored}.\n"
    )


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--minutes", type=int, default=60, help="two or more")
    options = parser.parse_args()
    for database in options.database:
        measure(database, options.minutes)


if __name__ == "__main__":
    main()
