"""The CPU time that each part spends on a post, with PostgreSQL, Redis and two scoring workers.

It also counts the posts that were judged twice, and every wait of over a millisecond for a lock.

python -m benchmarks.speed.scaling [--posts N]
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import psutil
import psycopg

from benchmarks.speed import traffic
from benchmarks.speed.desk import MeasuredDesk, cpu_seconds_under, warm_desk
from benchmarks.speed.reporting import print_table
from benchmarks.speed.throughput import measure

WORKERS = 2
ONE_LEAD_IN = 100
WARM_UP_POSTS, IDLE_SECONDS = 4_000, 10
MULTIPLES = (10, 100)  # of `traffic.LIVE_PER_SECOND`
# A finding is dropped only if its lease was taken over, and replaced only if it was made again.
_WATCH = """
CREATE TABLE judged_twice (id bigint);
CREATE FUNCTION note_judged_twice() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO judged_twice VALUES (NEW.id); RETURN NULL; END';
CREATE TRIGGER judged_twice AFTER UPDATE ON posts_post FOR EACH ROW
    WHEN (OLD.scored_at <> NEW.scored_at OR (OLD.lease <> '' AND NEW.lease NOT IN ('', OLD.lease)))
    EXECUTE FUNCTION note_judged_twice()
"""
_LOCK_WAIT = re.compile(r"acquired \w+ on (\D+?) [\d(].*?after ([\d.]+) ms")


def watch(desk: MeasuredDesk) -> None:
    with psycopg.connect(desk.environment["DATABASE_URL"], autocommit=True) as database:
        database.execute(_WATCH)
        database.execute("ALTER SYSTEM SET log_lock_waits = on")
        database.execute("ALTER SYSTEM SET deadlock_timeout = '1ms'")
        database.execute("SELECT pg_reload_conf()")


def cpu_by_part(desk: MeasuredDesk) -> Counter[str]:
    parts = desk.processes() | dict(zip(desk.servers, ("PostgreSQL", "Redis"), strict=True))
    used: Counter[str] = Counter()
    for pid, name in parts.items():
        used[name] += cpu_seconds_under(pid)
    return used


def idle_cores(desk: MeasuredDesk) -> dict[str, float]:
    before = cpu_by_part(desk)
    time.sleep(IDLE_SECONDS)
    return {name: (used - before[name]) / IDLE_SECONDS for name, used in cpu_by_part(desk).items()}


def seconds_a_post(
    desk: MeasuredDesk, posts: Iterable[traffic.Record], idle: dict[str, float]
) -> dict[str, float]:
    """Beyond what each part would have used meanwhile with nothing to do."""
    before = cpu_by_part(desk)
    count, seconds, _ = measure(desk, posts)
    after = cpu_by_part(desk)
    return {
        name: max(after[name] - before[name] - idle[name] * seconds, 0) / count for name in idle
    }


def lock_waits(desk: MeasuredDesk) -> list[list[object]]:
    """By PostgreSQL's name for what was locked. A row's lock is a `transaction` or a `tuple`."""
    log = Path(psutil.Process(desk.servers[0]).cwd()).parent / "log"
    waits = defaultdict(list)
    for locked, milliseconds in _LOCK_WAIT.findall(log.read_text()):
        waits[locked].append(float(milliseconds))
    return [[locked, len(each), f"{sum(each):.0f}"] for locked, each in waits.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=60_000, help="of the stream")
    size, stream = parser.parse_args().posts, traffic.stream_with_leads(ONE_LEAD_IN)
    with warm_desk("postgresql", WORKERS) as desk:
        measure(desk, islice(stream, WARM_UP_POSTS))
        watch(desk)
        idle = idle_cores(desk)
        workers = [pid for pid, name in desk.processes().items() if name == "scoring"]
        before = list(map(cpu_seconds_under, workers))
        usual = seconds_a_post(desk, islice(stream, size), idle)
        quake = seconds_a_post(desk, traffic.quake_day(), idle)
        shares = [cpu_seconds_under(pid) - used for pid, used in zip(workers, before, strict=True)]
        [[twice]], waits = desk.sql("SELECT count(*) FROM judged_twice"), lock_waits(desk)
    rates = [multiple * traffic.LIVE_PER_SECOND for multiple in MULTIPLES]
    print_table(
        "CPU by part",
        ["Part", "CPU-ms a post", "In `quake-day`", *(f"Cores at {n:,} a second" for n in rates)],
        [
            [
                name,
                *(f"{1000 * seconds[name]:.2f}" for seconds in (usual, quake)),
                *(f"{idle[name] + rate * usual[name]:.1f}" for rate in rates),
            ]
            for name in idle
        ],
    )
    print_table("Waits for a lock", ["Locked", "Times", "Milliseconds in all"], waits)
    split = " and ".join(f"{share / sum(shares):.0%}" for share in shares)
    print(f"The workers did {split} of the work. Posts that were judged twice: {twice}.\n")


if __name__ == "__main__":
    main()
