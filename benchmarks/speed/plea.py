"""How long a plea without an incident word waits in a surge of reports that have one.

A quake day's posts that hold an incident word are sent over and over. While the worker works them
off, the plea is sent a few times. Each wait is counted from just before it is sent.

python -m benchmarks.speed.plea [--database NAME...] [--posts N]
"""

import time
from itertools import cycle, islice

from benchmarks.speed import traffic
from benchmarks.speed.desk import DATABASES, MeasuredDesk, parser_for, warm_desk
from benchmarks.speed.reporting import print_table
from classifier.signals.lexicon import starter_lexicon
from newsroom.posts.incoming import UNKNOWN_NETWORK
from tests.running_desk import eventually

PLEA = "たすけて 水がもう首まできてる 宮崎市"
TIMES = 5


def send_plea(desk: MeasuredDesk) -> list[str]:
    [[waiting]] = desk.sql("SELECT count(*) FROM posts_post WHERE lane IS NOT NULL")
    plea, sent = traffic.with_metadata({"text": PLEA}), time.time()
    desk.send([plea])
    scored = "SELECT 1 FROM posts_post WHERE network = ? AND external_id = ? AND lane IS NULL"
    eventually(lambda: desk.sql(scored, UNKNOWN_NETWORK, plea["id"]), "the plea", 0.05)
    return [f"{waiting:,}", f"{time.time() - sent:.1f} s"]


def measure(database: str, size: int) -> None:
    texts = (record["text"] for record in traffic.records_in("quake-day.jsonl.gz"))
    reports = cycle(filter(starter_lexicon().has_incident_word, texts))
    with warm_desk(database) as desk:
        surge = (traffic.with_metadata({"text": text}) for text in islice(reports, size))
        for batch in traffic.batched(surge, traffic.MAX_BATCH):
            desk.send(batch)
        rows = [send_plea(desk) for _ in range(TIMES)]
    print_table(f"A plea in a surge, on {DATABASES[database]}", ["Posts waiting", "Its wait"], rows)


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--posts", type=int, default=41_500, help="in the surge")
    options = parser.parse_args()
    for database in options.database:
        measure(database, options.posts)


if __name__ == "__main__":
    main()
