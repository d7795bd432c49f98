"""A disaster's posts from the API to grouped, and its pages, at two sizes.

python -m benchmarks.speed.disaster [--database NAME...] [--times N...]
"""

from statistics import median

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, parser_for, warm_desk
from benchmarks.speed.reporting import print_table
from benchmarks.speed.throughput import measure

VISITS = 5
PAGES = {
    "The largest incident": "/incidents/{incident}/",
    "Its evidence": "/incidents/{incident}/evidence/",
    "A disaster": "/incidents/disasters/{disaster}/",
    "Its towns": "/incidents/disasters/{disaster}/towns/",
    "Its rescue list": "/incidents/disasters/{disaster}/rescues/",
    "Its posts": "/incidents/disasters/{disaster}/posts/",
    "Its pins": "/incidents/disasters/{disaster}/pins/",
}
_LARGEST = """
SELECT {} FROM incidents_incident WHERE merged_into_id IS NULL AND {} IS NOT NULL
GROUP BY 1 ORDER BY sum(posts) DESC LIMIT 1
"""


def largest(desk: MeasuredDesk) -> dict[str, int]:
    """The ids that `PAGES` needs."""
    columns = {"incident": "id", "disaster": "disaster_id"}
    return {name: desk.sql(_LARGEST.format(id, id))[0][0] for name, id in columns.items()}


def column(database: str, times: int) -> list[str]:
    with warm_desk(database) as desk:
        posts, seconds, cpu = measure(desk, traffic.quake_day(times))
        ids = largest(desk)
        pages = [
            median(
                desk.client.get(path.format(**ids)).raise_for_status().elapsed.total_seconds()
                for _ in range(VISITS)
            )
            for path in PAGES.values()
        ]
    figures = f"{posts:,} posts", f"{posts / seconds:,.0f}", f"{1000 * cpu / posts:.2f}"
    return [*figures, *(f"{1000 * page:.0f}" for page in pages)]


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10], help="of `quake-day`")
    options = parser.parse_args()
    names = ["", "Posts a second", "CPU-ms a post", *(f"{page}, median ms" for page in PAGES)]
    for database in options.database:
        header, *rows = zip(names, *(column(database, n) for n in options.times), strict=True)
        print_table(f"A disaster, on {DATABASES[database]}", header, rows)


if __name__ == "__main__":
    main()
