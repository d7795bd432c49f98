"""The speaker marks on model-written posts, and how often each fires on real ones.

python -m benchmarks.speaker [SHARED]
"""

import argparse
import csv
import gzip
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from classifier.scorer import Scorer
from classifier.signals.circumstances import circumstances_of
from classifier.signals.places.gazetteer import packaged_gazetteer
from classifier.signals.speaker.marks import Speaker, Stance
from classifier.signals.speaker.wording import who_is_speaking

WRITTEN = Path(__file__).parent / "data/speaker-test.jsonl"
TUNING = WRITTEN.with_name("danger-tuning.tsv")
FLAGS = ("life_at_risk", "denies")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    posts = parser.parse_args().shared / "posts"

    rows = [json.loads(line) for line in WRITTEN.read_text("utf-8").splitlines()]
    marked = [(row, who_is_speaking(row["text"])) for row in rows]
    print(f"{len(rows)} written posts")
    for stance in Stance:  # only a post about an incident has a true stance
        pairs = [(r["stance"] == stance, s.stance == stance) for r, s in marked if "stance" in r]
        compare(stance, pairs)
    for flag in FLAGS:
        compare(flag, [(row[flag], getattr(speaker, flag)) for row, speaker in marked])

    print("With the starter's judgement, as on the desk")
    with TUNING.open(encoding="utf-8") as file:
        tuning = [
            (r["life_at_risk"] == "yes", r["text"]) for r in csv.DictReader(file, delimiter="\t")
        ]
    for title, cases in (
        ("held out", [(r[FLAGS[0]], r["text"]) for r in rows]),
        ("tuning", tuning),
    ):
        truth, texts = zip(*cases, strict=True)
        compare(title, list(zip(truth, (s.life_at_risk for s in as_judged(texts)), strict=True)))

    train = [json.loads(line) for line in (posts / "train.jsonl").read_text("utf-8").splitlines()]
    for label in ("lead", "relay", "noise"):
        count(f"train.jsonl, {label}", [row["text"] for row in train if row["label"] == label])
    with gzip.open(posts / "background.jsonl.gz", "rt", encoding="utf-8") as lines:
        count("background", [json.loads(line)["text"] for line in lines])


def as_judged(texts: Sequence[str]) -> list[Speaker]:
    judged = zip(texts, Scorer.load().score(texts), strict=True)
    return [circumstances_of(*pair, packaged_gazetteer()).speaker for pair in judged]


def compare(mark: str, pairs: Sequence[tuple[bool, bool]]) -> None:
    true, found = (sum(side) for side in zip(*pairs, strict=True))
    right = pairs.count((True, True))
    print(f"  {mark:13} {true:3} posts, precision {right / found:.2f}, recall {right / true:.2f}")


def count(title: str, texts: Sequence[str]) -> None:
    fired: Counter[str] = Counter()
    for speaker in as_judged(texts):
        fired.update([speaker.stance or "", *(flag for flag in FLAGS if getattr(speaker, flag))])
    shares = (
        f"{mark} {fired[mark]} ({fired[mark] / len(texts):.2%})" for mark in (*Stance, *FLAGS)
    )
    print(f"{title} ({len(texts):,}): {', '.join(shares)}")


if __name__ == "__main__":
    main()
