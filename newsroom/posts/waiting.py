"""The queue of posts that wait to be judged, which is the posts table itself.

A worker leases a batch. If it dies the lease runs out and another takes the batch; if it was only
slow, it finds its lease gone and its results are dropped.
"""

import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from newsroom.config.celery import app
from newsroom.posts.models import Lane, Post

JUDGE_TASK = "scoring.judge_waiting"
# Short, so that nudges cannot pile up behind a backlog. The sweep makes up for a lost one.
NUDGE_SECONDS = 10
OUT_OF_QUEUE = {"lane": None, "lease": "", "leased_until": None}


@dataclass(frozen=True, slots=True)
class Claim:
    lease: str
    texts: dict[int, str]  # by post id
    geotags: dict[int, tuple[float, float]]  # of the posts that have one

    def still_held(self) -> set[int]:
        """The ids that are still ours, locked until the caller's transaction ends."""
        held = Post.objects.filter(id__in=list(self.texts), lease=self.lease)
        return set(held.select_for_update().order_by("id").values_list("id", flat=True))


def nudge_workers() -> None:
    def send() -> None:
        app.send_task(JUDGE_TASK, expires=NUDGE_SECONDS, retry=False, ignore_result=True)

    transaction.on_commit(send, robust=True)


def claim_batch(size: int) -> Claim | None:
    """Lease up to `size` posts: live ones first, and the newest first. None if none waits."""
    lease = uuid.uuid4().hex
    now = timezone.now()
    free = Q(lane__isnull=False) & (Q(leased_until__isnull=True) | Q(leased_until__lt=now))
    candidates = Post.objects.filter(free).order_by("lane", "-id").values_list("id", flat=True)
    while ids := list(candidates[:size]):
        chosen = Post.objects.filter(id__in=ids)
        until = now + timedelta(seconds=settings.LEASE_SECONDS)
        # The condition is repeated because another worker may have read the same ids.
        if chosen.filter(free).update(lease=lease, leased_until=until):
            rows = list(chosen.filter(lease=lease).values_list("id", "text", "lat", "lon"))
            geotags = {id: (lat, lon) for id, _, lat, lon in rows if lat and lon}
            return Claim(lease, {id: text for id, text, *_ in rows}, geotags)
    return None


@transaction.atomic
def request_rescoring(posts: QuerySet[Post]) -> int:
    """Queue posts again, behind all new ones. Each keeps its judgement until it has the next."""
    posts = posts.filter(deleted_at__isnull=True)
    # A batch that is being judged right now may be using the old model or rules.
    count = posts.filter(lane__isnull=False).update(lease="", leased_until=None)
    count += posts.filter(lane__isnull=True).update(lane=Lane.RESCORE)
    if count:
        nudge_workers()
    return count
