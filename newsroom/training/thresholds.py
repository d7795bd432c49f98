"""What each threshold would do with the active model."""

from bisect import bisect_left
from dataclasses import dataclass

from django.db.models import Case, Count, Q, When

from classifier.labels import Verdict
from classifier.training.retraining.outcome import FEWEST_OF_EACH
from newsroom.posts.models import Post
from newsroom.training.dataset import usable_verdicts
from newsroom.training.models import Trial
from newsroom.training.post_rate import SAMPLE, PostRate, live_posts
from newsroom.versions.active import active_model
from newsroom.versions.models import Activation, Version

STEPS = (0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02)
MOST_VERDICTS = 5_000  # the latest, which tell a precision to within a few points


@dataclass(frozen=True, slots=True)
class Setting:
    threshold: float
    flagged: float | None  # in the unit of the flow
    precision: float | None
    recall: float | None


@dataclass(frozen=True, slots=True)
class ThresholdEffects:
    settings: list[Setting]  # strictest first
    leads: int
    noise: int

    @property
    def can_tell(self) -> bool:
        return min(self.leads, self.noise) >= FEWEST_OF_EACH


def threshold_effects(current: Activation, flow: PostRate) -> ThresholdEffects:
    model_name = active_model().name
    leads, noise = _unlearnt_scores(current.version, model_name)
    thresholds = sorted({*STEPS, current.threshold}, reverse=True)
    *reaching, scored = _stream_reaching([*thresholds, 0], model_name)
    settings = []
    for threshold, flagged in zip(thresholds, reaching, strict=True):
        found, wrong = (len(scores) - bisect_left(scores, threshold) for scores in (leads, noise))
        settings.append(
            Setting(
                threshold,
                flagged=flow.flagged(flagged, scored),
                precision=found / (found + wrong) if found + wrong else None,
                recall=found / len(leads) if leads else None,
            )
        )
    return ThresholdEffects(settings, len(leads), len(noise))


def _unlearnt_scores(version: Version, model_name: str) -> tuple[list[float], list[float]]:
    """The model's scores for the leads and for the noise that it was not trained on, sorted."""
    trials = Trial.objects.filter(run__candidate=version)
    tried, learnt = dict(trials.values_list("post", "candidate_score")), set(version.learnt)
    scores: dict[str, list[float]] = {Verdict.LEAD: [], Verdict.NOISE: []}
    latest = usable_verdicts().filter(verdict__in=list(scores)).order_by("-id")
    for id, verdict, name, score in latest.values_list(
        "post", "verdict", "post__model_name", "post__score"
    )[:MOST_VERDICTS]:
        score = score if name == model_name else tried.get(id)
        if score is not None and id not in learnt:
            scores[verdict].append(score)
    return sorted(scores[Verdict.LEAD]), sorted(scores[Verdict.NOISE])


def _stream_reaching(thresholds: list[float], model_name: str) -> list[int]:
    """How many of the latest posts the model has scored at least so high."""
    posts = live_posts() if live_posts().exists() else Post.objects.order_by("-received_at")
    latest = posts.values(its_score=Case(When(model_name=model_name, then="score")))[:SAMPLE]
    counts = {
        f"reaching_{number}": Count("its_score", filter=Q(its_score__gte=threshold))
        for number, threshold in enumerate(thresholds)
    }
    return list(latest.aggregate(**counts).values())
