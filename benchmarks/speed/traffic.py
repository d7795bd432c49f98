"""Real posts, as a source would send them."""

import gzip
import json
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

POSTS = Path(__file__).parents[3] / "shared" / "posts"
MAX_BATCH = 1_000
AUTHORS = 200_000
LIVE_PER_SECOND, SENDS_PER_SECOND = 100, 10

Record = dict[str, Any]

_numbers = count(1)


@cache
def records_in(name: str) -> list[Record]:
    if not (path := POSTS / name).exists():
        raise SystemExit(f"This benchmark needs real posts, and {path} is missing.")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def with_metadata(record: Record) -> Record:
    """With a new id, and the author, link and time that the files leave out but a desk indexes."""
    number = next(_numbers)
    author = f"user{number * 7919 % AUTHORS}"
    return {
        "id": str(10**18 + number),
        "text": record["text"],
        "author": author,
        "url": f"https://example.com/{author}/status/{10**18 + number}",
        "created_at": record.get("created_at") or datetime.now(UTC).isoformat(),
    }


def stream() -> Iterator[Record]:
    """Endless everyday posts. Texts repeat after 130,000, more than any cache holds."""
    records = records_in("test-stream.jsonl.gz") + records_in("background.jsonl.gz")
    return (with_metadata({"text": record["text"]}) for record in cycle(records))


def quake_day(times: int = 1) -> Iterator[Record]:
    """Each further post joins halves of two neighbours, so that it is no copy of either."""
    records = records_in("quake-day.jsonl.gz")
    for index, record in enumerate(records):
        for step in range(times):
            own, other = record["text"], records[index - step]["text"]
            yield with_metadata(record | {"text": own[: len(own) // 2] + other[len(other) // 2 :]})


def leads() -> Iterator[Record]:
    labelled = records_in("train.jsonl")
    return (
        with_metadata({"text": row["text"]}) for row in cycle(labelled) if row["label"] == "lead"
    )


def stream_with_leads(one_in: int) -> Iterator[Record]:
    for posts, lead in zip(batched(stream(), one_in - 1), leads(), strict=True):
        yield from (*posts, lead)


def batched(posts: Iterable[Record], size: int) -> Iterator[list[Record]]:
    source = iter(posts)
    return iter(lambda: list(islice(source, size)), [])


def paced(
    posts: Iterable[Record], sends_per_second: int = SENDS_PER_SECOND
) -> Iterator[list[Record]]:
    """Batches at the rate of a live source. A slow consumer gets larger batches."""
    began, source, sent = time.monotonic(), iter(posts), 0
    while True:
        time.sleep(-(time.monotonic() - began) % (1 / sends_per_second))
        due = min(round((time.monotonic() - began) * LIVE_PER_SECOND) - sent, MAX_BATCH)
        sent += due
        yield list(islice(source, due))
