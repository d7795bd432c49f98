"""Who waits how long when a backlog has built up, and whether anything is lost.

The worker is frozen until the banner reports the lag, so that the backlog is the same on any
machine. Then it works it off, while 100 new posts a second keep coming.

python -m benchmarks.speed.surge [--database NAME...] [--posts N]
"""

import re
import time
from collections.abc import Iterator
from itertools import islice

import psutil

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, parser_for, warm_desk
from benchmarks.speed.reporting import percentile, print_table
from tests.running_desk import eventually

BATCH_SIZE, LEADS_PER_BATCH = 1_000, 5


def banner(desk: MeasuredDesk) -> str:
    match = re.search(
        r"Scoring is behind[^<]*", desk.client.get("/banner/").raise_for_status().text
    )
    return " ".join(match[0].split()) if match else ""


def build_backlog(
    desk: MeasuredDesk, stream: Iterator[traffic.Record], size: int
) -> dict[str, set[str]]:
    """The ids of the backlog's posts, by kind."""
    kinds: dict[str, set[str]] = {"Leads in the backlog": set(), "The rest of it": set()}
    leads = traffic.leads()
    for _ in range(size // BATCH_SIZE):
        parts = [*islice(leads, LEADS_PER_BATCH)], [*islice(stream, BATCH_SIZE - LEADS_PER_BATCH)]
        for ids, part in zip(kinds.values(), parts, strict=True):
            ids.update(post["id"] for post in part)
        desk.send([post for part in parts for post in part])
    return kinds


def measure(database: str, size: int) -> None:
    stream = traffic.stream()
    with warm_desk(database) as desk:
        worker = psutil.Process(desk.parts()["scoring"])
        worker.suspend()
        try:
            kinds = build_backlog(desk, stream, size)
            warning = eventually(lambda: banner(desk), "the banner", 1)
        finally:
            worker.resume()
        resumed, fresh = time.time(), {}
        [[last]] = desk.sql("SELECT max(id) FROM posts_post")
        backlog = "SELECT 1 FROM posts_post WHERE lane IS NOT NULL AND id <= ? LIMIT 1"
        for batch in traffic.paced(stream):
            fresh |= dict.fromkeys((post["id"] for post in batch), time.time())
            desk.send(batch)
            if not desk.sql(backlog, last):
                break
        desk.drain()
        scored, still_warned = desk.times("scored_at"), banner(desk)

    since = {kind: dict.fromkeys(ids, resumed) for kind, ids in kinds.items()}
    rows = []
    for kind, began in ({"New posts meanwhile": fresh} | since).items():
        waits = [scored[id] - began[id] for id in began if id in scored]
        figures = [f"{percentile(waits, percent):.1f} s" for percent in (50, 95, 100)]
        rows.append([kind, f"{len(began):,}", *figures, len(began) - len(waits)])
    header = ["Wait to be scored", "Posts", "Median", "p95", "Longest", "Dropped"]
    print_table(f"A surge, on {DATABASES[database]}", header, rows)
    print(f"The banner said “{warning}” Afterwards it {'stayed' if still_warned else 'went'}.\n")


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--posts", type=int, default=40_000, help="in the backlog")
    options = parser.parse_args()
    for database in options.database:
        measure(database, options.posts)


if __name__ == "__main__":
    main()
