"""The speaker marks on model-written posts.

python -m benchmarks.speaker [MODEL]
"""

import argparse
import csv
import json
from collections.abc import Sequence
from pathlib import Path

from classifier import starter
from classifier.labels import Stance
from classifier.scorer import Scorer

TEST = Path(__file__).parent / "data/speaker-test.jsonl"
DEVELOPMENT = TEST.with_name("danger-tuning.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=starter.MODEL)
    scorer = Scorer.load(parser.parse_args().model)

    rows = [json.loads(line) for line in TEST.read_text("utf-8").splitlines()]
    judged = list(zip(rows, scorer.score([row["text"] for row in rows]), strict=True))
    print(f"{len(rows)} test posts")
    for stance in Stance:  # only a post about an incident has a true stance
        pairs = [(r["stance"] == stance, j.stance == stance) for r, j in judged if "stance" in r]
        report(stance, pairs)
    for mark in ("life_at_risk", "denies"):
        report(mark, [(row[mark], getattr(judgement, mark)) for row, judgement in judged])

    with DEVELOPMENT.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    judged = list(zip(rows, scorer.score([row["text"] for row in rows]), strict=True))
    print(f"{len(rows)} development posts")
    report("life_at_risk", [(r["life_at_risk"] == "yes", j.life_at_risk) for r, j in judged])


def report(mark: str, pairs: Sequence[tuple[bool, bool]]) -> None:
    true, found = (sum(side) for side in zip(*pairs, strict=True))
    right = pairs.count((True, True))
    precision, recall = right / max(found, 1), right / true
    print(f"  {mark:13} {true:3} posts, precision {precision:.2f}, recall {recall:.2f}")


if __name__ == "__main__":
    main()
