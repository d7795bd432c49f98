"""How many posts come in, so that a share of the stream can be told as posts an hour."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.posts.models import Post

SAMPLE = 50_000  # of the latest posts
SHORTEST_SPAN = timedelta(minutes=10)
WITHOUT_A_RATE = 10_000


@dataclass(frozen=True, slots=True)
class Flow:
    posts: float  # in one unit
    unit: str

    def flagged(self, count: int, among: int) -> float | None:
        return self.posts * count / among if among else None


def live_posts() -> QuerySet[Post]:
    since = timezone.now() - timedelta(days=1)
    return Post.objects.filter(live=True, received_at__gte=since).order_by("-received_at")


def current_flow() -> Flow:
    """A desk that only imports files has no rate."""
    times = list(live_posts().values_list("received_at", flat=True)[:SAMPLE])
    if len(times) == SAMPLE or (times and times[0] - times[-1] >= SHORTEST_SPAN):
        hours = max((times[0] - times[-1]) / timedelta(hours=1), 1 / 3600)
        return Flow(len(times) / hours, _("Flagged per hour"))
    return Flow(WITHOUT_A_RATE, _("Flagged per 10,000 posts"))
