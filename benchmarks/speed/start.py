"""Seconds from `serve` to a usable desk, and the memory of a desk that has loaded everything.

python -m benchmarks.speed.start [--database NAME...]
"""

import time
from collections.abc import Iterator

from benchmarks.speed.desk import DATABASES, MeasuredDesk, new_desk, parser_for
from benchmarks.speed.reporting import print_table
from tests.running_desk import eventually


def start(desk: MeasuredDesk) -> str:
    began = time.monotonic()
    desk.start()
    # A worker's heartbeat follows its first round, for which it loads the model.
    eventually(
        lambda: desk.sql("SELECT 1 FROM jobs_heartbeat WHERE part = 'scoring'"), "the worker", 0.1
    )
    return f"{time.monotonic() - began:.1f} s"


def rows(database: str) -> Iterator[list[str]]:
    with new_desk(database) as desk:
        for occasion in ("The first, with no database", "A later one"):
            ready = start(desk)
            desk.warm_up()
            memory = f"{sum(desk.megabytes()):,.0f} MB"
            yield [DATABASES[database], occasion, ready, memory, "10 s, 1,200 MB"]
            desk.stop()
            desk.python("Heartbeat.objects.all().delete()")


def main() -> None:
    options = parser_for(__doc__, "sqlite").parse_args()
    print_table(
        "Start and memory",
        ["Database", "Start", "Serving and scoring", "Memory once warm", "Target"],
        [row for database in options.database for row in rows(database)],
    )


if __name__ == "__main__":
    main()
