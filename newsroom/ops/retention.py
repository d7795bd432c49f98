"""Removing what would otherwise grow for ever."""

import logging
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Exists, ForeignObjectRel, OuterRef, Q, QuerySet
from django.utils import timezone

from newsroom.alerts.models import Delivery, Destination, Emergency, Outage
from newsroom.db.bulk import in_values, insert_new
from newsroom.incidents.models import Offer
from newsroom.jobs.loop import checkpoint
from newsroom.jobs.models import Heartbeat, SetAsideItem
from newsroom.jobs.queues import isolate_failures
from newsroom.official.models import BULLETINS_KEPT, OCCURRENCES, Bulletin
from newsroom.ops.models import Retention
from newsroom.posts.models import Alias, CountedRepost, FormerId, Post, SearchEntry, Tombstone
from newsroom.scoring.models import JudgeRequest
from newsroom.sources.models import ImportedPost, Recheck, XBilled
from newsroom.training import sampling
from newsroom.versions.active import active_model
from newsroom.web.models import SUBMISSIONS_KEPT, Submission

# On SQLite a verdict may have to wait for a batch. On PostgreSQL nobody waits for retention.
BATCH_SIZE = 400 if connection.vendor == "sqlite" else 2_000
# These only serve their post, and go with it. A row in any other table keeps the post that it
# refers to, so a table that is added later is safe without anyone remembering this one.
DEPENDENT_MODELS = (SearchEntry, Alias, CountedRepost, Recheck, FormerId, ImportedPost, Offer)
HEARTBEATS_KEPT = timedelta(days=1)  # a container has a new name at each start
HISTORY_KEPT = timedelta(days=30)
FIRST_ROUND_SECONDS = 120  # a desk that has just started has a backlog to see to
ROUND_SECONDS = 15 * 60
THOROUGH_EVERY = 96  # rounds: once a day
# SQLite has one writer, so retention rests as long as it has worked, and leaves the lock to others.
LONGEST_REST_SECONDS = 2

logger = logging.getLogger(__name__)


def remove_newly_expired() -> Iterator[int]:
    """Each post is looked at once here, which is its one chance to be drawn for the sample."""
    expired, ordinary = _expired().order_by("id").values_list("id", "received_at"), _ordinary()
    while batch := dict(expired.filter(id__gt=(reached := _reached()))[:BATCH_SIZE]):
        with transaction.atomic():
            retention = Retention.lock()
            if retention.reached_post != reached:  # another process has had this batch
                continue
            retention.reached_post = max(batch)
            retention.save()
            displaced = sampling.offer(batch)
        yield _remove(ordinary, [*batch, *displaced])


def remove_left_over() -> Iterator[int]:
    """Those that were still waiting for a score, or matched a query that has since gone."""
    ordinary, last = _ordinary(), 0
    left = (ordinary & _expired()).filter(id__lte=_reached()).order_by("id")
    while batch := list(left.filter(id__gt=last).values_list("id", flat=True)[:BATCH_SIZE]):
        last = batch[-1]
        yield _remove(ordinary, batch)


def _reached() -> int:
    return Retention.objects.values_list("reached_post", flat=True).first() or 0


def _expired() -> QuerySet[Post]:
    """Bounded by id, so that a batch is one short range of the table."""
    live, last_surplus = Post.objects.filter(live=True), _last_surplus()
    if not settings.RETENTION_DAYS:
        return live.filter(id__lte=last_surplus)
    old = Q(received_at__lt=timezone.now() - timedelta(days=settings.RETENTION_DAYS))
    latest = Post.objects.filter(old).order_by("-received_at", "-id").values_list("id", flat=True)
    return live.filter(
        old | Q(id__lte=last_surplus), id__lte=max(latest.first() or 0, last_surplus)
    )


def _last_surplus() -> int:
    """The newest post beyond the limit. Imports do not count: an archive would push out today."""
    most, ids = settings.RETENTION_POSTS, Post.objects.order_by("-id").values_list("id", flat=True)
    if not most or (ids.first() or 0) - (ids.last() or 0) < most:  # without counting them
        return 0
    return next(iter(ids.filter(live=True)[most : most + 1]), 0)


def _ordinary() -> QuerySet[Post]:
    # A threshold that was lowered after a post was judged counts too.
    plain = Q(lead=False, life_at_risk=False, score__lt=active_model().threshold, verification="")
    posts = Post.objects.filter(plain | Q(deleted_at__isnull=False), live=True, lane__isnull=True)
    for relation in Post._meta.get_fields(include_hidden=True):
        if (
            isinstance(relation, ForeignObjectRel)
            and relation.related_model not in DEPENDENT_MODELS
        ):
            rows = relation.field.model._base_manager
            posts = posts.filter(~Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    return posts


def _remove(ordinary: QuerySet[Post], ids: Sequence[int]) -> int:
    counts = []
    for id, error in isolate_failures(ids, lambda some: counts.append(_delete(ordinary, some))):
        logger.error("Post %s cannot be removed", id, exc_info=error)
        SetAsideItem.record("retention", id, error)
    return sum(counts)


@transaction.atomic
def _delete(ordinary: QuerySet[Post], ids: Sequence[int]) -> int:
    """Locked before they are found ordinary, so that a verdict at this moment is not missed."""
    retention = Retention.lock()
    free = Post.objects.filter(in_values("id", ids)).select_for_update(skip_locked=True)
    locked = in_values("id", list(free.values_list("id", flat=True)))
    if going := list(ordinary.filter(locked).values_list("id", flat=True)):
        _remember_deletions(going)
        for model in DEPENDENT_MODELS:
            model._base_manager.filter(in_values("post_id", going)).delete()
        # `delete` would spend most of the time looking for the rows that are known not to exist.
        with connection.cursor() as cursor:
            marks = ", ".join(["%s"] * len(going))
            cursor.execute(f"DELETE FROM {Post._meta.db_table} WHERE id IN ({marks})", going)
    retention.removed += len(going)
    retention.save()
    return len(going)


def _remember_deletions(ids: Sequence[int]) -> None:
    """So that no file brings back a post that its author deleted."""
    deleted = Post.objects.filter(in_values("id", ids), deleted_at__isnull=False)
    if keys := list(deleted.values("network", "external_id")):
        keys += Alias.objects.filter(post__in=deleted).values("network", "external_id")
        insert_new(Tombstone, [{**key, "expires_at": None} for key in keys])


def remove_expired_rows() -> Iterator[int]:
    """Yields after each batch, and 0 because none of them is a post."""
    now = timezone.now()
    # The last heartbeat of each part stays, or a part that never came back would be forgotten.
    later = Heartbeat.objects.filter(part=OuterRef("part"), seen_at__gt=OuterRef("seen_at"))
    elsewhere = later.exclude(host=OuterRef("host"), pid=OuterRef("pid"))
    destinations = Destination.objects.all()  # named so that the deliveries' index is used
    expired: list[QuerySet[Any]] = [
        Session.objects.filter(expire_date__lt=now),
        Submission.objects.filter(created_at__lt=now - SUBMISSIONS_KEPT),
        Tombstone.objects.filter(expires_at__lt=now),
        XBilled.objects.filter(day__lt=now.date()),
        JudgeRequest.objects.filter(expires_at__lt=now - timedelta(minutes=1)),
        Heartbeat.objects.filter(Exists(elsewhere), seen_at__lt=now - HEARTBEATS_KEPT),
        SetAsideItem.objects.filter(created_at__lt=now - HISTORY_KEPT),
        Bulletin.objects.filter(
            ~Q(event__kind__in=OCCURRENCES), current=False, received_at__lt=now - BULLETINS_KEPT
        ),
        Outage.objects.filter(ended_at__lt=now - HISTORY_KEPT),
        Delivery.objects.filter(
            destination__in=destinations, created_at__lt=now - HISTORY_KEPT, sending=None
        ),
        Emergency.objects.filter(created_at__lt=now - HISTORY_KEPT),
    ]
    Submission.drop_old_bodies()
    for rows in expired:
        while batch := list(rows.values_list("pk", flat=True)[:BATCH_SIZE]):
            rows.filter(pk__in=batch).delete()
            yield 0


def prune(*, thorough: bool = True) -> int:
    """One round; how many posts went. A thorough one looks again at those that were kept."""
    removed, began = 0, time.monotonic()
    for posts in chain(
        remove_left_over() if thorough else (), remove_newly_expired(), remove_expired_rows()
    ):
        removed += posts
        worked = time.monotonic() - began
        checkpoint(min(worked, LONGEST_REST_SECONDS) if connection.vendor == "sqlite" else 0)
        began = time.monotonic()
    logger.info("Retention removed %d posts", removed, extra={"removed": removed})
    return removed


class RetentionSchedule:
    def __init__(self) -> None:
        self._due, self._rounds = time.monotonic() + FIRST_ROUND_SECONDS, 0

    def run_if_due(self) -> None:
        """A round that fails stays due."""
        if time.monotonic() >= self._due:
            prune(thorough=self._rounds % THOROUGH_EVERY == 0)
            self._due, self._rounds = time.monotonic() + ROUND_SECONDS, self._rounds + 1
