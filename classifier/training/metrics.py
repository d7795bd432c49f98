"""How well scores separate leads from noise, and how often the finer heads are right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score

from classifier.judgement import Judgement
from classifier.labels import Absent, Damage, Example, Verdict, is_news


@dataclass(frozen=True, slots=True)
class Metrics:
    precision: float
    recall: float
    f1: float
    average_precision: float
    balanced_accuracy: float


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def measure(is_lead: ArrayLike, scores: ArrayLike, threshold: float) -> Metrics:
    truth, flagged = np.asarray(is_lead, bool), np.asarray(scores) >= threshold
    found = (truth & flagged).sum()
    recall = _share(found, truth.sum())
    return Metrics(
        precision=_share(found, flagged.sum()),
        recall=recall,
        f1=_share(2 * found, truth.sum() + flagged.sum()),
        average_precision=float(average_precision_score(truth, scores)) if truth.any() else 0.0,
        balanced_accuracy=(recall + _share((~truth & ~flagged).sum(), (~truth).sum())) / 2,
    )


def measure_heads(
    examples: Sequence[Example], judgements: Sequence[Judgement], fewest: int = 1
) -> dict[str, float]:
    """A figure from 0 to 1 for each head that at least `fewest` of the examples have a label for.

    `priority` is the average precision of that order for news and urgent posts. `harm`, `damage`
    and `denial` are F1, and the others accuracy.
    """
    pairs = list(zip(examples, judgements, strict=True))
    noise = [(e, j) for e, j in pairs if e.verdict == Verdict.NOISE]

    def labelled(name: str) -> list[tuple[Example, Judgement]]:
        found = [(e, j) for e, j in pairs if getattr(e, name) is not None]
        return found if len(found) >= fewest else []

    figures = {}
    if ranked := labelled("importance"):
        truth, order = zip(*((is_news(e), j.priority) for e, j in ranked + noise), strict=True)
        figures["priority"] = measure(truth, order, 0).average_precision
    for name in ("importance", "subject", "stance"):
        if known := labelled(name):
            right = [getattr(e, name) == (getattr(j, name) or Absent.NONE) for e, j in known]
            figures[name] = float(np.mean(right))
    if known := labelled("harm"):
        figures["harm"] = _f1(
            (e.harm not in (None, Absent.NONE), j.harm is not None) for e, j in known + noise
        )
    if known := labelled("damage"):
        figures["damage"] = _f1(
            (tag in (e.damage or ()), tag in j.damage) for e, j in known + noise for tag in Damage
        )
    known = labelled("denies")
    if any(e.denies for e, _ in known):
        figures["denial"] = _f1((bool(e.denies), j.denies) for e, j in known)
    return figures


def _f1(truths_and_marks: Iterable[tuple[bool, bool]]) -> float:
    """1 where there is nothing to find and nothing is marked."""
    truth, marked = np.array(list(truths_and_marks)).T
    total = truth.sum() + marked.sum()
    return float(2 * (truth & marked).sum() / total) if total else 1.0
