"""The starter's model-written posts, and its labels for real posts that it does not hold."""

import csv
import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from classifier import starter
from classifier.labels import (
    Absent,
    Category,
    Damage,
    Example,
    Harm,
    Importance,
    Reason,
    Stance,
    Subject,
    Verdict,
)

# A post of a written story, by column. `author` and `replies_to` are names within its story.
StoryRow = dict[str, str]


def corpus() -> list[Example]:
    """Every written post that the starter was trained on."""
    return base_corpus() + hard_cases() + grave_cases() + reminders() + evenings()


def base_corpus() -> list[Example]:
    return _examples_under(starter.CORPUS)


def hard_cases() -> list[Example]:
    return _examples_under(starter.CORPUS / "hard-cases")


def grave_cases() -> list[Example]:
    return _examples_under(starter.CORPUS / "grave")


def reminders() -> list[Example]:
    return _examples_under(starter.CORPUS / "reminders")


def evenings() -> list[Example]:
    """Their rows say nothing of category, stance or damage."""
    examples = []
    for row in story_rows(starter.EVENINGS):
        grade = int(row["importance"]) if row["importance"] else None
        example = _example(row["text"], row | {"label": row["verdict"], "importance": grade})
        examples.append(replace(example, damage=None, stance=None))
    return examples


def sentences() -> list[Example]:
    """Parts of reports, each labelled with what it adds to a lead. Many are no lead alone."""
    return _examples_under(starter.CORPUS / "sentences")


def held_out() -> list[Example]:
    """Written apart from the corpus, and never trained on."""
    return examples_in(starter.FOLDER / "held-out.jsonl")


def story_rows(folder: Path) -> list[StoryRow]:
    rows: list[StoryRow] = []
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8") as file:
            rows += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return rows


def examples_in(path: Path) -> list[Example]:
    return [_example(row["text"], row) for row in _rows(path)]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def apply_labels(texts: Iterable[str]) -> tuple[list[Example], list[str]]:
    """The posts that the starter has labels for, and the others.

    Labels are found by a digest of the text, so they cannot land on the wrong post of another
    file. A post labelled "unsure" is in neither list.
    """
    labelled, others = [], []
    for text in texts:
        if (row := _labels_by_digest().get(digest(text))) is None:
            others.append(text)
        elif row["label"] != "unsure":
            labelled.append(_example(text, row))
    return labelled, others


@cache
def _labels_by_digest() -> dict[str, dict[str, Any]]:
    paths = sorted((starter.FOLDER / "labels").glob("*.jsonl"))
    return {row["digest"]: row for path in paths for row in _rows(path)}


def _examples_under(folder: Path) -> list[Example]:
    return [example for path in sorted(folder.glob("*.jsonl")) for example in examples_in(path)]


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.read_bytes().splitlines())


def _example(text: str, row: dict[str, Any]) -> Example:
    """A row with an importance is fully labelled, so a key that it lacks means "none"."""
    graded = row.get("importance") is not None
    absent = Absent.NONE if graded else None
    return Example(
        text,
        Verdict(row["label"]),
        category=Category(row["category"]) if row.get("category") else None,
        reason=Reason(row["reason"]) if row.get("reason") else None,
        importance=_importance(row["importance"]) if graded else None,
        harm=Harm(row["harm"]) if row.get("harm") else absent,
        damage=tuple(map(Damage, row.get("damage") or ())) if graded else None,
        stance=Stance(row["stance"]) if row.get("stance") else absent,
        subject=Subject(row["subject"]) if row.get("subject") else None,
        denies=row.get("denies", False),
    )


def _importance(name_or_grade: str | int) -> Importance:
    if isinstance(name_or_grade, int):
        return list(Importance)[name_or_grade]
    return Importance(name_or_grade)
