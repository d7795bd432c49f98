"""The queue of posts that wait to be judged, which is the posts table itself.

A worker leases a batch. If it dies the lease runs out and another takes the batch; if it was only
slow, it finds its lease gone and its results are dropped.
"""

import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import accumulate

from django.conf import settings
from django.db import transaction
from django.db.models import Case, IntegerField, Q, QuerySet, When
from django.db.models.functions import Coalesce, Length
from django.dispatch import Signal
from django.utils import timezone

from newsroom.db.bulk import in_values
from newsroom.jobs.celery import app
from newsroom.posts.models import Lane, Post

JUDGE_TASK = "scoring.judge_waiting"
# Short, so that nudges cannot pile up behind a backlog. The sweep makes up for a lost one.
NUDGE_SECONDS = 10
# A thousand ordinary posts, or two of the longest: either is judged well within a lease.
BATCH_CHARACTERS = 60_000
OUT_OF_QUEUE = {"lane": None, "lease": "", "leased_until": None, "crashes": None}
_CRASHES = Coalesce("crashes", Case(When(~Q(lease=""), then=0)), output_field=IntegerField())

# For the desk's rules, which `posts` may not import. Sent with the `texts` of live posts before
# they are stored; a receiver answers with those that should be judged first.
posts_arriving = Signal()


@dataclass(frozen=True, slots=True)
class Claim:
    lease: str
    texts: dict[int, str]  # by post id
    geotags: dict[int, tuple[float, float]]  # of the posts that have one
    suspects: dict[int, int]  # `crashes` of the posts that an earlier worker never gave back

    def only(self, ids: Iterable[int]) -> "Claim":
        return replace(self, texts={id: self.texts[id] for id in ids})

    def still_held(self) -> set[int]:
        """The ids that are still ours, locked until the caller's transaction ends."""
        held = Post.objects.filter(in_values("id", self.texts), lease=self.lease)
        return set(held.select_for_update().order_by("id").values_list("id", flat=True))


def lanes_for(texts: list[str], *, live: bool) -> list[Lane]:
    if not live:
        return [Lane.IMPORT] * len(texts)
    answers = posts_arriving.send(Post, texts=texts)
    promising = {text for _, answer in answers for text in answer or ()}
    return [Lane.PROMISING if text in promising else Lane.LIVE for text in texts]


def nudge_workers() -> None:
    def send() -> None:
        app.send_task(
            JUDGE_TASK, [time.time()], expires=NUDGE_SECONDS, retry=False, ignore_result=True
        )

    transaction.on_commit(send, robust=True)


def claimable() -> QuerySet[Post]:
    free = Q(leased_until__isnull=True) | Q(leased_until__lt=timezone.now())
    return Post.objects.filter(free, lane__isnull=False)


def claim_batch(size: int) -> Claim | None:
    """Lease up to `size` posts, lane by lane and the newest first. None if none waits."""
    lease = uuid.uuid4().hex
    free = claimable()
    while lengths := dict(free.order_by("lane", "-id").values_list("id", Length("text"))[:size]):
        fitting = sum(total <= BATCH_CHARACTERS for total in accumulate(lengths.values()))
        chosen = in_values("id", list(lengths)[: max(1, fitting)])
        until = timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
        # The condition is repeated because another worker may have read the same ids.
        if free.filter(chosen).update(lease=lease, leased_until=until, crashes=_CRASHES):
            ours = Post.objects.filter(chosen, lease=lease)
            rows = list(ours.values_list("id", "text", "lat", "lon", "crashes"))
            geotags = {id: (lat, lon) for id, _, lat, lon, _ in rows if lat and lon}
            suspects = {id: crashes for id, *_, crashes in rows if crashes is not None}
            return Claim(lease, {id: text for id, text, *_ in rows}, geotags, suspects)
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
