"""Which posts go, and removing them a batch at a time. Each function yields how many went."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, Max, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from newsroom.config.bulk import among
from newsroom.ops.models import Retention
from newsroom.posts.models import Alias, CountedRepost, Post, SearchEntry
from newsroom.sources.models import XCheck
from newsroom.training import sampling
from newsroom.versions.active import active_model

BATCH_SIZE = 500
# These only serve their post, and go with it. A row in any other table keeps the post that it
# refers to, so a table that is added later is safe without anyone remembering this one.
BELONGINGS = (SearchEntry, Alias, CountedRepost, XCheck)


def remove_newly_expired() -> Iterator[int]:
    """Each post comes by here once, which is its one chance to be drawn for the sample."""
    expired = _expired().order_by("id").values_list("id", "received_at")
    while batch := dict(expired.filter(id__gt=(reached := _reached()))[:BATCH_SIZE]):
        with transaction.atomic():
            retention, removed = Retention.take(), 0
            if retention.reached_post == reached:  # or another process has had this batch
                retention.reached_post = max(batch)
                removed = _remove([*batch, *sampling.offer(batch)], retention)
        yield removed


def remove_left_over() -> Iterator[int]:
    """Those that were still waiting for a score, or matched a query that has since gone."""
    ids = (
        _ordinary(_expired()).filter(id__lte=_reached()).order_by("id").values_list("id", flat=True)
    )
    last = 0
    while batch := list(ids.filter(id__gt=last)[:BATCH_SIZE]):
        with transaction.atomic():
            last, removed = batch[-1], _remove(batch, Retention.take())
        yield removed


def _reached() -> int:
    return Retention.objects.values_list("reached_post", flat=True).first() or 0


def _expired() -> QuerySet[Post]:
    """Bounded by id, so that a batch is one short stretch of the table."""
    live, last_surplus = Post.objects.filter(live=True), _last_surplus()
    if not settings.RETENTION_DAYS:
        return live.filter(id__lte=last_surplus)
    old = Q(received_at__lt=timezone.now() - timedelta(days=settings.RETENTION_DAYS))
    latest = Post.objects.filter(old).order_by("-received_at", "-id").values_list("id", flat=True)
    return live.filter(
        old | Q(id__lte=last_surplus), id__lte=max(latest.first() or 0, last_surplus)
    )


def _last_surplus() -> int:
    """The newest live post beyond the limit. Imports do not count, or an archive would push out
    today's posts."""
    most, posts = settings.RETENTION_POSTS, Post.objects
    span = (
        posts.aggregate(id=Max("id", default=0))["id"]
        - posts.aggregate(id=Min("id", default=0))["id"]
    )
    if not most or span < most:
        return 0
    newest_first = posts.filter(live=True).order_by("-id").values_list("id", flat=True)
    return next(iter(newest_first[most : most + 1]), 0)


def _ordinary(posts: QuerySet[Post]) -> QuerySet[Post]:
    # A threshold that was lowered after a post was judged counts too.
    plain = Q(lead=False, life_at_risk=False, score__lt=active_model().threshold, verification="")
    posts = posts.filter(plain | Q(deleted_at__isnull=False), live=True, lane__isnull=True)
    for relation in Post._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.related_model not in BELONGINGS:
            rows = relation.field.model._base_manager
            posts = posts.filter(~Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    return posts


def _remove(ids: Collection[int], retention: Retention) -> int:
    """Locked before they are found ordinary, so that a verdict at this moment is not missed."""
    posts = Post.objects.filter(among("id", ids))
    locked = list(posts.select_for_update(skip_locked=True).values_list("id", flat=True))
    _, by_model = _ordinary(Post.objects.filter(among("id", locked))).only("id").delete()
    retention.removed += (removed := by_model.get(Post._meta.label, 0))
    retention.save()
    return removed
