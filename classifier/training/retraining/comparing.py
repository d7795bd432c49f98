"""The candidate against the active model, on posts that neither has learnt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.metrics import precision_recall_curve

from classifier.judgement import Judgement
from classifier.labels import Example, Verdict, are_leads
from classifier.training.metrics import measure, measure_heads
from classifier.training.retraining.outcome import (
    FEWEST_OF_EACH,
    RECALLS,
    Comparison,
    ModelResult,
    Objection,
)

# How far F1 and average precision may fall. Any training at all moves a few posts either way.
DESK_TOLERANCE, STARTER_TOLERANCE = 0.005, 0.015
HEAD_TOLERANCE = 0.04  # the finer heads are measured on fewer posts
HEAD_OBJECTIONS = {
    "priority": Objection.WORSE_GRADES,
    "importance": Objection.WORSE_GRADES,
    "harm": Objection.WORSE_HARM,
}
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
    scores: Sequence[float]  # of `EvaluationSet.texts`
    threshold: float
    judgements: Sequence[Judgement] = ()  # without them, the finer heads are not compared

    @classmethod
    def of(cls, judgements: Sequence[Judgement], threshold: float) -> Self:
        return cls([judgement.score for judgement in judgements], threshold, judgements)


def compare(posts: EvaluationSet, active: ModelScores, candidate: ModelScores) -> Comparison:
    before, after = _result(posts, active), _result(posts, candidate)
    leads = sum(are_leads(posts.desk))
    return Comparison(
        active=before,
        candidate=after,
        leads=leads,
        noise=len(posts.desk) - leads,
        kinds=dict(Counter(map(_kind, posts.desk))),
        stream=len(posts.stream),
        objections=list(_objections(posts, before, after, posts.parts(candidate.scores)[0])),
    )


def _objections(
    posts: EvaluationSet, before: ModelResult, after: ModelResult, scores: np.ndarray
) -> Iterator[Objection]:
    is_lead = np.array(are_leads(posts.desk), bool)
    if min(is_lead.sum(), (~is_lead).sum()) < FEWEST_OF_EACH:
        yield Objection.TOO_FEW
    elif not mannwhitneyu(scores[is_lead], scores[~is_lead], alternative="greater")[1] < CHANCE:
        # Against verdicts that mean nothing, any model is as good as any other.
        yield Objection.CHANCE
    elif _falls(before.desk, after.desk, DESK_TOLERANCE):
        yield Objection.WORSE_ON_DESK
    if _falls(before.starter, after.starter, STARTER_TOLERANCE):
        yield Objection.WORSE_ON_STARTER
    if after.flagged > FLOOD_TIMES * before.flagged + FLOOD_SHARE * len(posts.stream):
        yield Objection.FLOOD
    yield from dict.fromkeys(
        HEAD_OBJECTIONS.get(name.split()[-1], Objection.WORSE_DETAILS)
        for name, figure in before.heads.items()
        if after.heads[name] < figure - HEAD_TOLERANCE
    )


def _falls(before: dict[str, float], after: dict[str, float], tolerance: float) -> bool:
    return any(after[name] < before[name] - tolerance for name in ("f1", "average_precision"))


def _result(posts: EvaluationSet, answers: ModelScores) -> ModelResult:
    desk, starter, stream = posts.parts(answers.scores)
    threshold = answers.threshold
    right = Counter(
        _kind(example)
        for example, score in zip(posts.desk, desk, strict=True)
        if (score >= threshold) == (example.verdict == Verdict.LEAD)
    )
    return ModelResult(
        threshold=threshold,
        desk=asdict(measure(are_leads(posts.desk), desk, threshold)),
        starter=asdict(measure(are_leads(posts.starter), starter, threshold)),
        precisions=_precisions(are_leads(posts.desk), desk),
        right=dict(right),
        flagged=int((stream >= threshold).sum()),
        heads=_head_figures(posts, answers.judgements) if answers.judgements else {},
    )


def _head_figures(posts: EvaluationSet, judgements: Sequence[Judgement]) -> dict[str, float]:
    figures: dict[str, float] = {}
    start = 0
    for part, examples in (("desk", posts.desk), ("starter", posts.starter)):
        found = measure_heads(examples, judgements[start : start + len(examples)], FEWEST_OF_EACH)
        figures |= {f"{part} {name}": figure for name, figure in found.items()}
        start += len(examples)
    return figures


def _precisions(is_lead: list[bool], scores: np.ndarray) -> list[float | None]:
    if not any(is_lead):
        return [None] * len(RECALLS)
    precision, recall, _ = precision_recall_curve(is_lead, scores)
    return [float(precision[recall >= level].max()) for level in RECALLS]


def _kind(example: Example) -> str:
    return str(example.category or example.reason or example.verdict)
