"""The queue of posts that wait to be judged, which is the posts table itself."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.dispatch import Signal

from newsroom.jobs.celery import send_on_commit
from newsroom.jobs.leases import RELEASED
from newsroom.jobs.queues import Queue
from newsroom.posts.models import Lane, Post

JUDGE_TASK = "scoring.judge_waiting"
OUT_OF_QUEUE = RELEASED | {"lane": None, "crashes": None}
CRASHED = "The scoring process died or hung each time it judged this post."

# For the desk's rules, which `posts` may not import. Sent with the `texts` of live posts before
# they are stored; a receiver answers with those that should be judged first.
posts_arriving = Signal()


def _remove(posts: QuerySet[Post], error: Exception | None) -> None:
    posts.update(**OUT_OF_QUEUE, failure=repr(error) if error else CRASHED)


SCORING_QUEUE = Queue(
    "scoring",
    lambda: Post.objects.filter(lane__isnull=False).order_by("lane", "-id"),
    _remove,
    batch_size=2_000,
    weight=Length("text"),
    max_batch_weight=120_000,  # two thousand ordinary posts, or four of the longest
)


def lanes_for(texts: list[str], *, live: bool) -> list[Lane]:
    if not live:
        return [Lane.IMPORT] * len(texts)
    # Late, so that a process that stores no live post does not load NumPy.
    from classifier.plea_screen import may_be_pleas

    answers = posts_arriving.send(Post, texts=texts)
    promising = {text for _, answer in answers for text in answer or ()}
    return [
        Lane.PLEA if plea else Lane.PROMISING if text in promising else Lane.LIVE
        for text, plea in zip(texts, may_be_pleas(texts), strict=True)
    ]


def nudge_workers() -> None:
    send_on_commit(JUDGE_TASK)


def oldest_unscored(*lanes: Lane) -> datetime | None:
    """When the post that has waited longest for its first score was received."""
    # An edited post waits too, but has a score meanwhile and was received long before.
    unscored = Post.objects.filter(scored_at=None).order_by("id")
    times = unscored.values_list("received_at", flat=True)
    return min((time for lane in lanes for time in times.filter(lane=lane)[:1]), default=None)


@transaction.atomic
def request_rescoring(posts: QuerySet[Post]) -> int:
    """Queue posts again, behind all new ones. Each keeps its judgement until it has the next."""
    posts = posts.filter(deleted_at__isnull=True)
    # A batch that is being judged right now may be using the old model or rules.
    count = posts.filter(lane__isnull=False).update(**RELEASED)
    count += posts.filter(lane__isnull=True).update(lane=Lane.RESCORE)
    if count:
        nudge_workers()
    return count
