"""How many posts come in, so that a share of the stream can be told as posts an hour."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Max, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.posts.models import Post

SAMPLE = 50_000  # of the latest posts
SHORTEST_SPAN = timedelta(minutes=10)
WITHOUT_A_RATE = 10_000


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
    if posts == SAMPLE or (posts and last - first >= SHORTEST_SPAN):
        hours = max((last - first) / timedelta(hours=1), 1 / 3600)
        return PostRate(posts / hours, _("Flagged per hour"))
    return PostRate(WITHOUT_A_RATE, _("Flagged per 10,000 posts"))
