"""The starter's model-written posts, and its labels for real posts that it does not hold."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from classifier import starter
from classifier.labels import Category, Example, Reason, Verdict


def corpus() -> list[Example]:
    """Every written post that the starter was trained on."""
    return base_corpus() + hard_cases() + reminders()


def base_corpus() -> list[Example]:
    return _examples_under(starter.CORPUS)


def hard_cases() -> list[Example]:
    return _examples_under(starter.CORPUS / "hard-cases")


def reminders() -> list[Example]:
    return _examples_under(starter.CORPUS / "reminders")


def held_out() -> list[Example]:
    """Written apart from the corpus, and never trained on."""
    return examples_in(starter.FOLDER / "held-out.jsonl")


def examples_in(path: Path) -> list[Example]:
    return [_example(row["text"], row) for row in _rows(path)]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def split_background(texts: list[str]) -> tuple[list[Example], list[str]]:
    """The background posts that were read and labelled, and those that nobody has read.

    Labels are found by a digest of the text, so they cannot land on the wrong post of another
    file. A post that was read and found doubtful is in neither list.
    """
    rows = {row["digest"]: row for row in _rows(starter.FOLDER / "background-labels.jsonl")}
    labelled, unread = [], []
    for text in texts:
        if (row := rows.get(digest(text))) is None:
            unread.append(text)
        elif row["label"] != "unsure":
            labelled.append(_example(text, row))
    return labelled, unread


def _examples_under(folder: Path) -> list[Example]:
    return [example for path in sorted(folder.glob("*.jsonl")) for example in examples_in(path)]


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.read_bytes().splitlines())


def _example(text: str, row: dict[str, Any]) -> Example:
    category = Category(row["category"]) if "category" in row else None
    reason = Reason(row["reason"]) if "reason" in row else None
    return Example(text, Verdict(row["label"]), category, reason)
