"""A bounded random sample of the live posts that retention has been through.

Every such post has the same chance, whatever its score, so the sample can stand for the stream.
"""

import math
import random
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, Q

from newsroom.db.bulk import in_values, insert_new
from newsroom.training.models import SampledPost

ONE_IN = 100
# In a full sample, a post is half as likely to stay as one that came this much later.
HALF_LIFE = timedelta(days=90)


def offer(received: Mapping[int, datetime]) -> list[int]:
    """Draw from posts that were not offered before. Returns the ids evicted from the sample."""
    drawn = [id for id in received if random.randrange(ONE_IN) == 0]
    rows = [{"post": id, "priority": _priority(received[id])} for id in drawn]
    if not insert_new(SampledPost, rows):
        return []
    by_priority = SampledPost.objects.order_by("-priority").values_list("post", flat=True)
    surplus = list(by_priority[settings.RETENTION_SAMPLE :][: 2 * len(received)])
    SampledPost.objects.filter(in_values("post_id", surplus)).delete()
    return surplus


def sampled_ids() -> list[int]:
    return list(SampledPost.objects.order_by("post").values_list("post", flat=True))


def representative() -> Q:
    """Excludes old posts that retention kept for other reasons, which are mostly leads."""
    last = SampledPost.objects.aggregate(last=Max("post", default=0))["last"]
    return Q(live=False) | Q(id__gt=last) | Q(sampled__isnull=False)


def _priority(received_at: datetime) -> float:
    """Efraimidis and Spirakis's weighted reservoir, in logarithms so that no weight overflows."""
    half_lives = received_at.timestamp() / HALF_LIFE.total_seconds()
    return half_lives - math.log2(random.expovariate(1) or math.inf)
