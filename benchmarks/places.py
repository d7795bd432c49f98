"""How many posts of quake-day.jsonl.gz get a point from their text, and how near the writer.

python -m benchmarks.places [SHARED]
"""

import argparse
import gzip
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path

import django

from classifier.signals.places.finding import find_places
from classifier.signals.places.gazetteer import Gazetteer
from classifier.signals.places.place import Site, distance_km

NEAR_KM = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    shared = parser.parse_args().shared
    with gzip.open(shared / "posts/quake-day.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    files = [
        sites(shared / "reference" / f) for f in ("localgovjp-utf8.csv", "ksj-station-N02.csv")
    ]

    for title, loaded in (("Both files loaded", files), ("Packaged data alone", [])):
        started = time.process_time()
        gazetteer = Gazetteer(*loaded)
        built = time.process_time()
        found = [find_places(row["text"], gazetteer) for row in rows]
        rate = len(rows) / (time.process_time() - built)
        print(f"{title}: built in {built - started:.2f} CPU-s, {rate:,.0f} posts per CPU-s")
        errors = [
            next((distance_km(p.point, writer) for p in places if p.point), None)
            for row, places in zip(rows, found, strict=True)
            for writer in [(row["true_lat"], row["true_lon"])]
        ]
        report("even rows (development)", errors[1::2])
        report("odd rows (held out)", errors[::2])
        report("all rows", errors)


def sites(path: Path) -> list[Site]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsroom.config.settings")
    django.setup()
    from newsroom.places.reading import read_place_file

    with path.open("rb") as file:
        return read_place_file(file)[1]


def report(title: str, errors: Sequence[float | None]) -> None:
    located = [km for km in errors if km is not None]
    near = sum(km <= NEAR_KM for km in located)
    print(
        f"  {title:24} {len(located):5,} of {len(errors):,} get a point"
        f" ({len(located) / len(errors):.1%}); {near / len(located):.1%} within {NEAR_KM} km"
    )


if __name__ == "__main__":
    main()
