"""What each threshold would flag with the active model: posts an hour, precision and recall."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Case, Count, Max, Min, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.labels import Verdict
from classifier.training.retraining.outcome import FEWEST_OF_EACH
from newsroom.posts.models import Post
from newsroom.training.dataset import usable_verdicts
from newsroom.training.models import Trial
from newsroom.versions.active import active_model
from newsroom.versions.models import Activation, Version

STEPS = (0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02)
MAX_VERDICTS = 5_000  # the latest, enough to estimate precision to within a few points
SAMPLE = 50_000  # of the latest posts
MIN_SPAN = timedelta(minutes=10)
DEFAULT_UNIT_POSTS = 10_000


@dataclass(frozen=True, slots=True)
class PostRate:
    posts: float  # in one unit
    unit: str

    def flagged(self, count: int, among: int) -> float | None:
        return self.posts * count / among if among else None


def live_posts() -> QuerySet[Post]:
    since = timezone.now() - timedelta(days=1)
    return Post.objects.filter(live=True, received_at__gte=since).order_by("-received_at")


def current_post_rate() -> PostRate:
    """A desk that only imports files has no rate."""
    times = live_posts().values("received_at")[:SAMPLE]
    posts, first, last = times.aggregate(
        posts=Count("received_at"), first=Min("received_at"), last=Max("received_at")
    ).values()
    if posts == SAMPLE or (posts and last - first >= MIN_SPAN):
        hours = max((last - first) / timedelta(hours=1), 1 / 3600)
        return PostRate(posts / hours, _("Flagged per hour"))
    return PostRate(DEFAULT_UNIT_POSTS, _("Flagged per 10,000 posts"))


@dataclass(frozen=True, slots=True)
class ThresholdEffect:
    threshold: float
    flagged: float | None  # in the unit of the `PostRate`
    precision: float | None
    recall: float | None


@dataclass(frozen=True, slots=True)
class ThresholdEffects:
    settings: list[ThresholdEffect]  # strictest first
    leads: int
    noise: int

    @property
    def enough_verdicts(self) -> bool:
        return min(self.leads, self.noise) >= FEWEST_OF_EACH


def threshold_effects(current: Activation, rate: PostRate) -> ThresholdEffects:
    model_name = active_model().name
    leads, noise = _held_out_scores(current.version, model_name)
    thresholds = sorted({*STEPS, current.threshold}, reverse=True)
    *reaching, scored = _counts_at_or_above([*thresholds, 0], model_name)
    settings = []
    for threshold, flagged in zip(thresholds, reaching, strict=True):
        found, wrong = (len(scores) - bisect_left(scores, threshold) for scores in (leads, noise))
        precision = found / (found + wrong) if found + wrong else None
        recall = found / len(leads) if leads else None
        settings.append(
            ThresholdEffect(threshold, rate.flagged(flagged, scored), precision, recall)
        )
    return ThresholdEffects(settings, len(leads), len(noise))


def _held_out_scores(version: Version, model_name: str) -> tuple[list[float], list[float]]:
    """The model's scores for the leads and for the noise that it was not trained on, sorted."""
    trials = Trial.objects.filter(run__candidate=version)
    tried, learnt = dict(trials.values_list("post", "candidate_score")), set(version.learnt)
    scores: dict[str, list[float]] = {Verdict.LEAD: [], Verdict.NOISE: []}
    latest = usable_verdicts().filter(verdict__in=list(scores)).order_by("-id")
    for id, verdict, name, score in latest.values_list(
        "post", "verdict", "post__model_name", "post__score"
    )[:MAX_VERDICTS]:
        score = score if name == model_name else tried.get(id)
        if score is not None and id not in learnt:
            scores[verdict].append(score)
    return sorted(scores[Verdict.LEAD]), sorted(scores[Verdict.NOISE])


def _counts_at_or_above(thresholds: list[float], model_name: str) -> list[int]:
    """How many of the latest posts the model has scored at or above each threshold."""
    posts = live_posts() if live_posts().exists() else Post.objects.order_by("-received_at")
    latest = posts.values(its_score=Case(When(model_name=model_name, then="score")))[:SAMPLE]
    counts = {
        f"reaching_{number}": Count("its_score", filter=Q(its_score__gte=threshold))
        for number, threshold in enumerate(thresholds)
    }
    return list(latest.aggregate(**counts).values())
