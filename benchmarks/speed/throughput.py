"""Posts a second from the API to stored, matched, scored and grouped, under `serve`.

python -m benchmarks.speed.throughput [--database NAME...] [--posts N]
"""

import time
from collections.abc import Iterable, Iterator
from itertools import islice

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, new_desk, parser_for, warm_desk
from benchmarks.speed.reporting import print_table

BATCH_SIZE = 1_000
HEADER = ["Database", "Posts", "A second", "CPU-ms each", "One task a post", "Ratio"]


def measure(desk: MeasuredDesk, posts: Iterable[traffic.Record]) -> tuple[int, float, float]:
    """How many posts, and the seconds and CPU-seconds until the last is grouped."""
    batches = list(traffic.batched(posts, BATCH_SIZE))
    used, began = desk.cpu_seconds(), time.monotonic()
    for batch in batches:
        desk.send(batch)
    desk.drain()
    seconds, cpu = time.monotonic() - began, desk.cpu_seconds() - used
    assert not desk.sql("SELECT id FROM posts_post WHERE score IS NULL"), "Posts were set aside"
    return sum(map(len, batches)), seconds, cpu


def baseline_rates(database: str) -> list[float]:
    with new_desk(database) as desk:
        desk.status()  # creates the database
        rates = desk.python("from benchmarks.speed.one_by_one import print_rates; print_rates()")
        return [float(rate) for rate in rates.split()]


def rows(database: str, size: int) -> Iterator[list[str]]:
    with warm_desk(database) as desk:
        runs = [measure(desk, islice(traffic.stream(), size)), measure(desk, traffic.quake_day())]
    for name, (count, seconds, cpu), baseline in zip(
        ("stream", "quake-day"), runs, baseline_rates(database), strict=True
    ):
        rate = count / seconds
        figures = f"{rate:,.0f}", f"{1000 * cpu / count:.2f}", f"{baseline:,.0f}"
        ratio = f"{rate / baseline:.1f}×"
        yield [DATABASES[database], f"{name}, {count:,}", *figures, ratio]


def main() -> None:
    parser = parser_for(__doc__, *DATABASES)
    parser.add_argument("--posts", type=int, default=60_000, help="of the stream")
    options = parser.parse_args()
    measured = [row for database in options.database for row in rows(database, options.posts)]
    print_table("From the API to grouped", HEADER, measured)


if __name__ == "__main__":
    main()
