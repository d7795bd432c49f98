"""The speaker marks on model-written posts, and how often each fires on real ones.

python -m benchmarks.speaker [SHARED]
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from classifier.signals.speaker.marks import Stance
from classifier.signals.speaker.wording import who_is_speaking

WRITTEN = Path(__file__).parent / "data/speaker-test.jsonl"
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

    train = [json.loads(line) for line in (posts / "train.jsonl").read_text("utf-8").splitlines()]
    for label in ("lead", "relay", "noise"):
        count(f"train.jsonl, {label}", [row["text"] for row in train if row["label"] == label])
    with gzip.open(posts / "background.jsonl.gz", "rt", encoding="utf-8") as lines:
        count("background", [json.loads(line)["text"] for line in lines])


def compare(mark: str, pairs: Sequence[tuple[bool, bool]]) -> None:
    true, found = (sum(side) for side in zip(*pairs, strict=True))
    right = pairs.count((True, True))
    print(f"  {mark:13} {true:3} posts, precision {right / found:.2f}, recall {right / true:.2f}")


def count(title: str, texts: Sequence[str]) -> None:
    fired: Counter[str] = Counter()
    for speaker in map(who_is_speaking, texts):
        fired.update([speaker.stance or "", *(flag for flag in FLAGS if getattr(speaker, flag))])
    shares = (f"{mark} {fired[mark] / len(texts):.2%}" for mark in (*Stance, *FLAGS))
    print(f"{title} ({len(texts):,}): {', '.join(shares)}")


if __name__ == "__main__":
    main()
