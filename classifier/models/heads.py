"""What each column of a network's output means. Needs no PyTorch.

A head is a group of columns with one softmax. The papers' networks have only the first two
columns, lead or not. A format 1 model has the first three heads.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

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


@dataclass(frozen=True)
class Head:
    name: str
    answers: tuple[Any, ...]
    columns: slice
    loss_weight: float
    label_of: Callable[[Example], Any]  # None where the example does not say


def _harm(example: Example) -> Harm | Absent | None:
    """Noise counts as no harm, since the words of peril are mostly used in jest."""
    return Absent.NONE if example.verdict == Verdict.NOISE else example.harm


def _has_damage(tag: Damage) -> Callable[[Example], bool | None]:
    def label_of(example: Example) -> bool | None:
        return None if example.damage is None else tag in example.damage

    return label_of


def _lay_out(*heads: tuple[str, Sequence[Any], float, Callable[[Example], Any]]) -> Iterator[Head]:
    start = 0
    for name, answers, loss_weight, label_of in heads:
        yield Head(name, tuple(answers), slice(start, start + len(answers)), loss_weight, label_of)
        start += len(answers)


# Saved models depend on this order, and on the order of each enum.
HEADS = tuple(
    _lay_out(
        ("verdict", (Verdict.LEAD, Verdict.NOISE, Verdict.RELAY), 1.0, attrgetter("verdict")),
        ("category", list(Category), 0.3, attrgetter("category")),
        ("reason", list(Reason), 0.2, attrgetter("reason")),
        ("importance", list(Importance), 1.0, attrgetter("importance")),
        ("harm", (Absent.NONE, *Harm), 1.0, _harm),
        ("stance", (Absent.NONE, *Stance), 0.2, attrgetter("stance")),
        ("subject", list(Subject), 0.25, attrgetter("subject")),
        ("denial", (False, True), 1.0, attrgetter("denies")),
        *((f"{tag} damage", (False, True), 1.0, _has_damage(tag)) for tag in Damage),
    )
)
VERDICT, CATEGORY, REASON, IMPORTANCE, HARM, STANCE, SUBJECT, DENIAL, *DAMAGE = HEADS
FINER_HEADS = HEADS[3:]
FINER_COLUMNS = slice(FINER_HEADS[0].columns.start, None)
BINARY_OUTPUTS = 2
ALL_OUTPUTS = HEADS[-1].columns.stop
