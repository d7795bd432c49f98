"""Leads below the threshold, estimated from verdicts on posts drawn from there at random."""

import math
import random
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from classifier.labels import Verdict
from newsroom.posts.models import Annotation, Post
from newsroom.training.models import Pick

# Nearly every post is in the last band and nearly every miss in the first, so each is sampled by
# itself. The scores from and below:
BANDS = ((0.1, 1.01), (0.01, 0.1), (0.0, 0.01))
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
    """Any post of the band. One that is reviewed already counts too, or the sample would lean."""
    ids = _below_threshold(band, since).values_list("id", flat=True)
    if not (count := ids.count()):
        return None
    at = random.randrange(count)
    return next(iter(ids[at : at + 1]), None)


def bands_since(since: datetime) -> list[Band]:
    drawn = Pick.objects.filter(band__isnull=False, post__received_at__gte=since)
    settled = Annotation.objects.settled().filter(post__in=drawn.values("post"))
    verdicts = dict(settled.values_list("post", "verdict"))
    found: list[list[str]] = [[] for _ in BANDS]
    for post, band in drawn.values_list("post", "band"):
        if band is not None and post in verdicts:
            found[band].append(verdicts[post])
    if not verdicts:
        return []
    return [
        Band(_below_threshold(band, since).count(), len(given), given.count(Verdict.LEAD))
        for band, given in enumerate(found)
    ]


def _below_threshold(band: int, since: datetime) -> QuerySet[Post]:
    low, high = BANDS[band]
    # Naming every value of the ranking's first columns lets its index find a range of scores.
    unflagged = Post.objects.filter(lead__in=[False], life_at_risk__in=[False, True])
    return unflagged.filter(score__gte=low, score__lt=high, received_at__gte=since)
