"""How long each page takes on a full desk, while 20 editors work and 100 posts a second come in.

python -m benchmarks.speed.pages [--posts N] [--days N] [--database postgresql]
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import count, islice
from statistics import median
from urllib.parse import quote, urlencode

from benchmarks.speed import disaster, traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, cpu_seconds_under, new_desk, parser_for
from benchmarks.speed.editors import Browser, Timers, logged_in, open_pages
from benchmarks.speed.reporting import percentile, print_table
from tests.running_desk import MANAGE

EDITORS = 20
ROUNDS, QUIET_ROUNDS, WATCHING_SECONDS = 20, 3, 15
SENDS_PER_SECOND = 2
PAUSE_SECONDS = 0.25  # between two pages

# So many more are stored, for retention to remove meanwhile: one round at 100 posts a second.
EXPIRED = 90_000

PREVIEW = urlencode({"source": "火事 OR 煙", "enabled": "on"})
PAGES = {
    "Desk": "/posts/",
    "Desk, last hour": "/posts/?hours=1",
    "Desk, any time": "/posts/?hours=0",
    "Desk, page 10": "/posts/?page=10",
    "Desk, newest leads": "/posts/?leads=on&order=newest",
    "Desk, missed by queries": "/posts/?uncaught=on",
    "Desk, reviewed, any time": "/posts/?show=reviewed&hours=0",
    "Desk, a category": "/posts/?category=fire&hours=0",
    "Desk, a query": "/posts/?query=1&hours=0",
    "Desk, a prefecture": "/posts/?where=島根県",
    "Desk, with pictures": "/posts/?media=on",
    "Desk, a rare word": "/posts/?q=火事&hours=0",
    "Desk, a common word": "/posts/?q=の",
    "Desk, set aside": "/posts/?show=set_aside",
    "Disagreements": "/disagreements/",
    "Board": "/board/",
    "Search, a rare word": "/search/?q=火事",
    "Search, a common word": "/search/?q=の",
    "Search, a long query": "/search/?q=(地震 OR 揺れ OR 停電) -ゲーム",
    "Search, no match": "/search/?q=存在しない言葉",
    "Search, an old file": "/search/?source=file",
    "Search, cards never shown before": "/search/?source=file&page={visit}",
    "Search, an author": "/search/?author=author777",
    "Search, high scores": "/search/?score=90",
    "A much-copied post": "/posts/77/",
    "Incidents": "/incidents/",
    "Incidents, any time": "/incidents/?hours=0&status=all",
    "Map": "/incidents/map/",
    "Map's pins": "/incidents/pins/",
    "Routine stories": "/incidents/?routine=on",
    **disaster.PAGES,
    "Bulletins": "/official/",
    "Handover": "/incidents/handover/",
    "Dashboard, 24 hours": "/dashboard/?days=1",
    "Dashboard, 30 days": "/dashboard/?days=30",
    "Teach": "/teach/",
    "Queries": "/rules/queries/",
    "A query's preview": ("/rules/queries/new/preview/", PREVIEW),
    "Phrases": "/rules/phrases/",
    "Suggestions": "/rules/suggestions/",
    "Alerts": "/alerts/",
    "Alert rules, with previews": "/alerts/rules/",
    "Sources": "/sources/",
    "Admin, training": "/admin/training/run/",
    "Admin, threshold": "/admin/training/threshold/",
    "API, posts": "/api/v1/posts/",
    "API, a common word": "/api/v1/posts/?q=の",
    "API, ranked": "/api/v1/posts/ranked/",
    "API, verdicts": "/api/v1/verdicts/",
    "API, incidents": "/api/v1/incidents/",
}


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--days", type=float, default=30, help="over which they were received")
    options = parser.parse_args()
    for database in options.database:
        with new_desk(database) as desk:
            desk.environment["HINOMI_RETENTION_DAYS"] = "0"
            desk.environment["HINOMI_RETENTION_POSTS"] = str(options.posts)
            print(f"Storing {options.posts:,} posts", file=sys.stderr)
            fill(desk, options.posts + EXPIRED, options.days)
            measure(desk, f"Pages among {options.posts:,} posts, on {DATABASES[database]}")


def fill(desk: MeasuredDesk, posts: int, days: float) -> None:
    # Not `desk.python`, whose timeout is too short for this.
    code = f"from benchmarks.speed.large_desk import fill; fill({posts}, {days}, {EDITORS})"
    command = [sys.executable, MANAGE, "shell", "--verbosity=0", "--command", code]
    subprocess.run(command, env=desk.environment, check=True)


def measure(desk: MeasuredDesk, title: str) -> None:
    logins = desk.python("from benchmarks.speed.large_desk import log_in; print(log_in())")
    token, [(admin_session, _), *editors] = json.loads(logins)
    desk.start()
    servers = [desk.parts()["web"], *desk.servers[:1]]
    times: dict[str, list[float]] = defaultdict(list)

    def cpu() -> float:
        return sum(map(cpu_seconds_under, servers))

    admin = Browser(
        desk.port, logged_in(admin_session) | {"Authorization": f"Token {token}"}, times
    )
    numbers = count(2)

    def open_page(name: str) -> None:
        path, body = page if isinstance(page := PAGES[name], tuple) else (page, None)
        path = path.format(**ids, visit=next(numbers) if "{visit}" in path else 0)
        admin.request(name, quote(path, "/?=&"), body)

    visits = {name: partial(open_page, name) for name in PAGES}
    posts = traffic.stream_with_leads(100)

    def send() -> None:
        body = json.dumps(list(islice(posts, traffic.LIVE_PER_SECOND // SENDS_PER_SECOND)))
        admin.request("API, storing", "/api/v1/posts/", body, {"Content-Type": "application/json"})

    for batch in traffic.batched(traffic.quake_day(), traffic.MAX_BATCH):
        desk.send(batch)
    for _ in range(10):
        send()
    desk.drain()
    ids = disaster.largest(desk)
    costs = {}
    for name, visit in visits.items():
        visit()
        before = cpu()
        for _ in range(QUIET_ROUNDS):
            visit()
        costs[name] = f"{1000 * (cpu() - before) / QUIET_ROUNDS:.0f}"

    timers = open_pages(desk.port, editors, times)
    with Timers([*timers, (1 / SENDS_PER_SECOND, send)]):
        time.sleep(5)  # every page gets its first cards
        times.clear()
        before = cpu()
        time.sleep(WATCHING_SECONDS)
        share, requests = (cpu() - before) / WATCHING_SECONDS, sum(map(len, times.values()))
        for _ in range(ROUNDS):
            for visit in visits.values():
                visit()
                time.sleep(PAUSE_SECONDS)

    rows = [
        (
            name,
            len(taken),
            f"{1000 * percentile(taken, 95):.0f}",
            f"{1000 * median(taken):.0f}",
            costs.get(name, ""),
        )
        for name, taken in sorted(times.items(), key=lambda row: (row[0] in PAGES, row[0]))
    ]
    print_table(title, ("Request", "Times", "p95, ms", "Median, ms", "CPU alone, ms"), rows)
    print(
        f"Pushes, verdicts and storing: {requests / WATCHING_SECONDS:.0f} requests a second, "
        f"which take {share:.0%} of a core."
    )
    [[removed]] = desk.sql("SELECT coalesce(sum(removed), 0) FROM ops_retention")
    print(f"Retention removed {removed:,} posts meanwhile.\n")


if __name__ == "__main__":
    main()
