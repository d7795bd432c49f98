"""Bringing recent posts into line with changed rules.

Workers use new rules from their next batch. Of the posts judged before, only those that a change
can affect are queued again. The `Change` row keeps the place, so a dead worker loses nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from classifier.text.query import Query, QueryMatcher, QuerySyntaxError, Term, fold, parse
from newsroom.jobs.celery import app
from newsroom.posts.models import Post
from newsroom.posts.queue import NUDGE_SECONDS, request_rescoring
from newsroom.rules.edits import RuleEdit
from newsroom.rules.models import Change, RuleKind

APPLY_TASK = "rules.apply_changes"
RECENT = timedelta(hours=24)
POSTS_PER_ROUND = 20_000  # under a second's work, so that new posts are not kept waiting


def nudge_applying() -> None:
    def send() -> None:
        app.send_task(APPLY_TASK, expires=NUDGE_SECONDS, retry=False, ignore_result=True)

    transaction.on_commit(send, robust=True)


def apply_next_round() -> bool:
    """Read one stretch of posts, the newest that any change waits for. False if none waits."""
    pending = Change.objects.filter(pending=True)
    places = pending.order_by(F("reached_post").desc(nulls_first=True))
    if not (first := places.values("reached_post").first()):
        return False
    place = first["reached_post"]
    changes = list(pending.filter(reached_post=place))

    older = Post.objects.filter(id__lt=place) if place else Post.objects.all()
    stretch = older.order_by("-id").values_list("id", "text", "received_at")[:POSTS_PER_ROUND]
    since = timezone.now() - RECENT
    recent = [(id, text) for id, text, received in stretch.iterator() if received >= since]
    affected = _affected(changes, recent)

    with transaction.atomic():
        request_rescoring(Post.objects.filter(id__in=set().union(*affected.values())))
        for change_id, post_ids in affected.items():
            pending.filter(pk=change_id, reached_post=place).update(
                pending=len(recent) == POSTS_PER_ROUND,
                reached_post=recent[-1][0] if recent else place,
                requeued=F("requeued") + len(post_ids),
            )
    return True


def _affected(changes: Sequence[Change], posts: Sequence[tuple[int, str]]) -> dict[int, set[int]]:
    nets = QueryMatcher(
        {(change.pk, index): net for change in changes for index, net in enumerate(_nets(change))}
    )
    affected: dict[int, set[int]] = {change.pk: set() for change in changes}
    for post_id, text in posts:
        for change_id, _index in nets.match(text):
            affected[change_id].add(post_id)
    return affected


def _nets(change: Change) -> Iterator[Query]:
    """Queries that between them catch every post whose judgement the change may alter."""
    for edit in (RuleEdit(*pair) for pair in change.edits):
        for state in filter(None, edit):
            if change.subject == RuleKind.PHRASE:
                if folded := fold(state["text"]):
                    yield Term(folded)
            elif state["enabled"]:
                with suppress(QuerySyntaxError):  # workers skip such a query too
                    yield parse(state["source"])
