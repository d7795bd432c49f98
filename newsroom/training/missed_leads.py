"""Leads below the threshold, estimated from verdicts on posts drawn from there at random."""

import math
import random
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max, OuterRef

from classifier.labels import Verdict
from newsroom.db.planner_hints import ExistsForRow
from newsroom.posts.counting import BAND_FLOORS, totals_since
from newsroom.posts.models import Annotation, Counted, Post
from newsroom.posts.models.post import flagged
from newsroom.training.models import Pick

# Nearly every post is in the last band and nearly every miss in the first, so each is sampled
# separately. A band is (lowest score, upper limit).
BANDS = tuple(zip(BAND_FLOORS, (1.01, *BAND_FLOORS), strict=False))
RANDOM_TRIES = 500  # random ids; if none is in the band, the band is small enough to list
Z = 1.96  # for 95%


@dataclass(frozen=True, slots=True)
class Band:
    posts: int
    reviewed: int
    leads: int

    @property
    def missed(self) -> float | None:
        if not self.reviewed:
            return None if self.posts else 0
        return self.posts * self.leads / self.reviewed

    @property
    def at_most(self) -> float:
        """Wilson's upper bound."""
        spread = Z * math.sqrt(self.leads * (1 - self.leads / (self.reviewed or 1)) + Z**2 / 4)
        return self.posts * (self.leads + Z**2 / 2 + spread) / (self.reviewed + Z**2)


def draw(band: int, since: datetime) -> int | None:
    """A random post of the band. Reviewed posts count too, or the sample would be biased."""
    low, high = BANDS[band]
    in_band = Post.objects.present().filter(score__gte=low, score__lt=high, received_at__gte=since)
    period = Post.objects.filter(received_at__gte=since).order_by("received_at")
    if not (first := period.values_list("id", flat=True).first()):
        return None
    every = range(first, Post.objects.aggregate(last=Max("id", default=0))["last"] + 1)
    tried = in_band.filter(lead=False, id__in=random.sample(every, min(RANDOM_TRIES, len(every))))
    for posts in (tried, in_band.filter(flagged(False))):
        if ids := list(posts.values_list("id", flat=True)):
            return random.choice(ids)
    return None


def bands_since(since: datetime) -> list[Band]:
    """`since` is on the hour."""
    # Not a join, which SQLite would begin with every post of the period.
    in_period = ExistsForRow(Post.objects.filter(pk=OuterRef("post"), received_at__gte=since))
    drawn = Pick.objects.filter(in_period, band__isnull=False, created_at__gte=since)
    settled = Annotation.objects.settled().filter(post__in=drawn.values("post"))
    verdicts = dict(settled.values_list("post", "verdict"))
    found: list[list[str]] = [[] for _ in BANDS]
    for post, band in drawn.values_list("post", "band"):
        if band is not None and post in verdicts:
            found[band].append(verdicts[post])
    if not verdicts:
        return []
    posts = totals_since(Counted.UNFLAGGED, since)
    return [
        Band(posts[str(floor)], len(given), given.count(Verdict.LEAD))
        for floor, given in zip(BAND_FLOORS, found, strict=True)
    ]
