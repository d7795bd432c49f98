"""Import, re-scoring, export, backup and retention at two sizes, and the disk that posts take.

python -m benchmarks.speed.chores [--database NAME...] [--posts N]
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, new_desk, parser_for
from benchmarks.speed.editors import Browser, Timers, logged_in
from benchmarks.speed.reporting import percentile, print_table

ONE_LEAD_IN = 200
VERDICT_SECONDS = 0.25
RESCORE = "from newsroom.posts.queue import request_rescoring as again; again(Post.objects.all())"


def disk_bytes(desk: MeasuredDesk) -> int:
    """As it stands, with the room that updates have left and without the write-ahead log."""
    if desk.servers:
        return desk.sql("SELECT pg_database_size(current_database())")[0][0]
    return desk.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]


def giving_verdicts(desk: MeasuredDesk, times: dict[str, list[float]]) -> Timers:
    browser = Browser(desk.port, logged_in(desk.client.cookies["hinomi_session"]), times)
    leads = desk.sql("SELECT id FROM posts_post WHERE lead")
    forms = cycle(
        f"posts={id}&verdict={verdict}" for verdict in ("noise", "lead") for [id] in leads
    )
    browser.request("The first verdict", "/verdicts/", next(forms))
    return Timers(
        [(VERDICT_SECONDS, lambda: browser.request("A verdict", "/verdicts/", next(forms)))]
    )


def measure(database: str, size: int) -> tuple[dict[str, float], list[float]]:
    """Seconds by chore, and the bytes that a post takes in the database and in a backup."""
    seconds = {}

    @contextmanager
    def timed(chore: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        seconds[chore] = time.monotonic() - began

    with new_desk(database) as desk:
        source, export, backup = (desk.folder / name for name in ("in.jsonl", "out.csv", "backup"))
        posts = islice(traffic.stream_with_leads(ONE_LEAD_IN), size)
        source.write_text("".join(json.dumps(post) + "\n" for post in posts))
        desk.status()  # creates the database
        empty = disk_bytes(desk)
        with timed("Starting a command, which each row includes"):
            desk.status()
        with timed("Import (`ingest`)"):
            desk.run("ingest", source)
        desk.start()
        desk.drain()
        grown = disk_bytes(desk) - empty
        with timed("Re-scoring"):
            desk.python(RESCORE)
            desk.drain()
        with timed("Export as CSV"):
            desk.run("export", export)
        with timed("Backup"):
            desk.run("backup", backup)
        desk.sql("UPDATE posts_post SET live = true")  # retention leaves imports alone
        desk.environment |= {"HINOMI_RETENTION_POSTS": "1", "HINOMI_RETENTION_SAMPLE": "0"}
        verdicts = defaultdict(list)
        with giving_verdicts(desk, verdicts), timed("Retention (`prune`)"):
            desk.run("prune")
        slow = 1000 * percentile(verdicts["A verdict"], 95)
        print(f"A verdict's p95 while {size:,} posts are removed: {slow:.0f} ms.\n")
        assert export.read_bytes().count(b"\n") > size > 2 * desk.status()["posts"]
        return seconds, [grown / size, backup.stat().st_size / size]


def main() -> None:
    parser = parser_for(__doc__, *DATABASES)
    parser.add_argument("--posts", type=int, default=5_000, help="the smaller size")
    options = parser.parse_args()
    small, large = options.posts, 10 * options.posts
    times, disks = [], []
    for database in options.database:
        (few, _), (many, sizes) = measure(database, small), measure(database, large)
        for chore in few:
            figures = f"{few[chore]:.1f} s", f"{many[chore]:.1f} s"
            extra = f"{1e6 * (many[chore] - few[chore]) / (large - small):,.0f} s"
            times.append([DATABASES[database], chore, *figures, "" if "Start" in chore else extra])
        disks.append([DATABASES[database], *(f"{size / 1000:.2f} GB" for size in sizes)])
    header = ["Database", "Chore", f"{small:,} posts", f"{large:,} posts", "A million at that rate"]
    print_table("Chores", header, times)
    print_table(f"Disk for a million posts, from {large:,}", ["Database", "Data", "Backup"], disks)


if __name__ == "__main__":
    main()
