"""Bringing recent posts into line with changed rules.

Workers use new rules from their next batch. Of the posts judged before, only those that a change
can affect are queued again. The `Change` row records how far that has come.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from classifier.text.query import Query, QueryMatcher, QuerySyntaxError, fold, parse, term_for
from newsroom.jobs.leases import RELEASED, Lease
from newsroom.jobs.queues import Queue
from newsroom.posts.models import Post
from newsroom.posts.queue import request_rescoring
from newsroom.rules.edits import RuleEdit
from newsroom.rules.models import Change, RuleKind

RECENT = timedelta(hours=24)
POSTS_PER_ROUND = 20_000  # under a second's work

CHANGE_QUEUE = Queue(
    "rules",
    lambda: Change.objects.filter(pending=True).order_by(
        F("reached_post").desc(nulls_first=True), "id"
    ),
    lambda changes, _: changes.update(**RELEASED, crashes=None, pending=False),
    batch_size=100,
)


def apply_next_round() -> bool:
    """Read the newest posts that any change still waits for. False if none waits."""
    return bool(CHANGE_QUEUE.process_next(_apply))


def _apply(lease: Lease[Change]) -> None:
    """Changes that have come equally far share one reading of the posts."""
    if not (changes := list(CHANGE_QUEUE.waiting() & lease.rows())):
        return
    position = changes[0].reached_post
    changes = [change for change in changes if change.reached_post == position]
    older = Post.objects.filter(id__lt=position) if position else Post.objects.all()
    newest = older.order_by("-id").values_list("id", "text", "received_at")[:POSTS_PER_ROUND]
    since = timezone.now() - RECENT
    recent = [(id, text) for id, text, received in newest.iterator() if received >= since]
    affected = _affected(changes, recent)

    with transaction.atomic():
        request_rescoring(Post.objects.filter(id__in=set().union(*affected.values())))
        for change_id, post_ids in affected.items():
            lease.only([change_id]).release(
                crashes=None,
                pending=len(recent) == POSTS_PER_ROUND,
                reached_post=recent[-1][0] if recent else position,
                requeued=F("requeued") + len(post_ids),
            )
        lease.release()


def _affected(changes: Sequence[Change], posts: Sequence[tuple[int, str]]) -> dict[int, set[int]]:
    matcher = QueryMatcher(
        {
            (change.pk, index): query
            for change in changes
            for index, query in enumerate(_queries_for(change))
        }
    )
    affected: dict[int, set[int]] = {change.pk: set() for change in changes}
    for post_id, text in posts:
        for change_id, _index in matcher.match(text):
            affected[change_id].add(post_id)
    return affected


def _queries_for(change: Change) -> Iterator[Query]:
    """Queries that between them catch every post whose judgement the change may alter."""
    for edit in (RuleEdit(*pair) for pair in change.edits):
        for state in filter(None, edit):
            if change.subject == RuleKind.PHRASE:
                if fold(state["text"]):
                    yield term_for(state["text"])
            elif state["enabled"]:
                with suppress(QuerySyntaxError):  # workers skip such a query too
                    yield parse(state["source"])
