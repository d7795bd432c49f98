"""What each column of a network's output means.

A head is a group of columns with one softmax. The papers' networks have only the first two
columns, lead or not. A format 1 model has the first three heads.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor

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
    return Absent.NONE if example.verdict == Verdict.NOISE else example.harm


def _has_damage(tag: Damage) -> Callable[[Example], bool | None]:
    def label_of(example: Example) -> bool | None:
        if example.verdict == Verdict.NOISE:
            return False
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
        ("importance", list(Importance), 0.8, attrgetter("importance")),
        ("harm", (Absent.NONE, *Harm), 1.0, _harm),
        ("stance", (Absent.NONE, *Stance), 0.2, attrgetter("stance")),
        ("subject", list(Subject), 0.25, attrgetter("subject")),
        ("denial", (False, True), 1.0, attrgetter("denies")),
        *((f"{tag} damage", (False, True), 0.6, _has_damage(tag)) for tag in Damage),
    )
)
VERDICT, CATEGORY, REASON, IMPORTANCE, HARM, STANCE, SUBJECT, DENIAL, *DAMAGE = HEADS
FINER_HEADS = HEADS[3:]
BINARY_OUTPUTS = 2
ALL_OUTPUTS = HEADS[-1].columns.stop

LOSS_WEIGHTS = torch.tensor([head.loss_weight for head in HEADS for _ in head.answers])
# (outputs, outputs): 1 where two columns belong to one head.
SAME_HEAD = torch.block_diag(*(torch.ones(len(h.answers), len(h.answers)) for h in HEADS))


def log_probabilities(logits: Tensor) -> Tensor:
    """The log-softmax of every head at once."""
    width = logits.shape[-1]
    exact = logits.double()  # so that the exponentials need no shift
    return (exact - (exact.exp() @ SAME_HEAD[:width, :width].to(exact)).log()).float()


def lead_log_odds(logits: Tensor) -> Tensor:
    verdicts = logits[..., VERDICT.columns]
    return verdicts[..., 0] - verdicts[..., 1:].logsumexp(-1)


def news_chance(logits: Tensor) -> Tensor:
    """The chance that a post is graded news or urgent, supposing that it is real."""
    return logits[..., IMPORTANCE.columns].softmax(-1)[..., Importance.NEWS.grade :].sum(-1)


def targets_for(examples: Sequence[Example]) -> Tensor:
    """One row per example, laid out like logits. A head without a label is all zeros."""
    targets = torch.zeros(len(examples), ALL_OUTPUTS)
    for head in HEADS:
        columns = {answer: head.columns.start + n for n, answer in enumerate(head.answers)}
        labels = list(map(head.label_of, examples))
        rows = [row for row, label in enumerate(labels) if label is not None]
        targets[rows, [columns[labels[row]] for row in rows]] = 1
    return targets
