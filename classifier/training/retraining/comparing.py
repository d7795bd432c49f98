"""The candidate against the active model, on posts that neither has learnt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.metrics import precision_recall_curve

from classifier.labels import Example, Verdict, are_leads
from classifier.training.metrics import measure
from classifier.training.retraining.outcome import (
    FEWEST_OF_EACH,
    RECALLS,
    Comparison,
    ModelResult,
    Objection,
)

# How far F1 and average precision may fall. Any training at all moves a few posts either way.
DESK_TOLERANCE, STARTER_TOLERANCE = 0.005, 0.015
CHANCE = 0.001  # the p-value below which scores are taken to follow the verdicts
FLOOD_TIMES, FLOOD_SHARE = 2, 0.002  # of the active model's flags, and of the stream on top


@dataclass(frozen=True)
class EvaluationSet:
    """Relays count neither way, so leave them out."""

    desk: Sequence[Example]
    starter: Sequence[Example]
    stream: Sequence[str]

    @property
    def texts(self) -> list[str]:
        return [*(example.text for example in (*self.desk, *self.starter)), *self.stream]

    def parts(self, scores: Sequence[float]) -> list[np.ndarray]:
        """Scores in the order of `texts`, cut into the desk's, the starter's and the stream's."""
        return np.split(np.array(scores), np.cumsum([len(self.desk), len(self.starter)]))


@dataclass(frozen=True)
class ModelScores:
    scores: Sequence[float]  # of `Exam.texts`
    threshold: float


def compare(exam: EvaluationSet, active: ModelScores, candidate: ModelScores) -> Comparison:
    before, after = _showing(exam, active), _showing(exam, candidate)
    leads = sum(are_leads(exam.desk))
    return Comparison(
        active=before,
        candidate=after,
        leads=leads,
        noise=len(exam.desk) - leads,
        kinds=dict(Counter(map(_kind, exam.desk))),
        stream=len(exam.stream),
        objections=list(_objections(exam, before, after, exam.parts(candidate.scores)[0])),
    )


def _objections(
    exam: EvaluationSet, before: ModelResult, after: ModelResult, scores: np.ndarray
) -> Iterator[Objection]:
    is_lead = np.array(are_leads(exam.desk), bool)
    if min(is_lead.sum(), (~is_lead).sum()) < FEWEST_OF_EACH:
        yield Objection.TOO_FEW
    elif not mannwhitneyu(scores[is_lead], scores[~is_lead], alternative="greater")[1] < CHANCE:
        # Against verdicts that mean nothing, any model is as good as any other.
        yield Objection.CHANCE
    elif _falls(before.desk, after.desk, DESK_TOLERANCE):
        yield Objection.WORSE_ON_DESK
    if _falls(before.starter, after.starter, STARTER_TOLERANCE):
        yield Objection.WORSE_ON_STARTER
    if after.flagged > FLOOD_TIMES * before.flagged + FLOOD_SHARE * len(exam.stream):
        yield Objection.FLOOD


def _falls(before: dict[str, float], after: dict[str, float], tolerance: float) -> bool:
    return any(after[name] < before[name] - tolerance for name in ("f1", "average_precision"))


def _showing(exam: EvaluationSet, answers: ModelScores) -> ModelResult:
    desk, starter, stream = exam.parts(answers.scores)
    threshold = answers.threshold
    right = Counter(
        _kind(example)
        for example, score in zip(exam.desk, desk, strict=True)
        if (score >= threshold) == (example.verdict == Verdict.LEAD)
    )
    return ModelResult(
        threshold=threshold,
        desk=asdict(measure(are_leads(exam.desk), desk, threshold)),
        starter=asdict(measure(are_leads(exam.starter), starter, threshold)),
        precisions=_precisions(are_leads(exam.desk), desk),
        right=dict(right),
        flagged=int((stream >= threshold).sum()),
    )


def _precisions(is_lead: list[bool], scores: np.ndarray) -> list[float | None]:
    if not any(is_lead):
        return [None] * len(RECALLS)
    precision, recall, _ = precision_recall_curve(is_lead, scores)
    return [float(precision[recall >= level].max()) for level in RECALLS]


def _kind(example: Example) -> str:
    return str(example.category or example.reason or example.verdict)
