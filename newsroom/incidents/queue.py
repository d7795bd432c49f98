"""The queues before and after grouping. A row is written in the transaction that causes it."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.signals import post_delete, post_save
from django.dispatch import Signal, receiver
from django.utils import timezone

from classifier.labels import Verdict
from newsroom.db.bulk import in_values, insert_new
from newsroom.db.prepared import prepared, prepared_objects
from newsroom.incidents.footage import is_bare_footage
from newsroom.incidents.models import (
    AlertCheck,
    Fingerprint,
    Lookalike,
    Offer,
    PlaceHint,
    Report,
    Ungrouped,
    Verification,
    VerificationChange,
)
from newsroom.incidents.next_posts import by_witnesses
from newsroom.jobs.queues import Queue
from newsroom.posts.erasing import posts_erased
from newsroom.posts.models import Annotation, Correction, Post
from newsroom.posts.models.post import HAS_MEDIA
from newsroom.rules.models import Mute
from newsroom.rules.watching import marks_changed

MUTE_LOOKBACK = timedelta(days=2)
_RELEVANT = Q(lead=True) | Q(verdict=Verdict.RELAY) | Q(denies=True) | Q(life_at_risk=True)

# Sent with `post_ids` at the end of a round of grouping, in its transaction and under its lock.
posts_grouped = Signal()

GROUPING_QUEUE = Queue(
    "grouping",
    lambda: Ungrouped.objects.order_by("id"),
    lambda rows, _: rows.delete(),
    batch_size=256,
    listed_as="post",
)
ALERT_QUEUE = Queue(
    "alerts",
    lambda: AlertCheck.objects.order_by("id"),
    lambda rows, _: rows.delete(),
    batch_size=100,
    listed_as="incident",
)


def request_alert_check(incident_ids: Iterable[int]) -> None:
    insert_new(AlertCheck, [{"incident": id} for id in incident_ids])


def request_grouping(post_ids: Iterable[int]) -> None:
    insert_new(Ungrouped, [{"post": id} for id in post_ids])


def group_judged(post_ids: Collection[int]) -> None:
    """Queue those of a judged batch that may belong to an incident, or did."""
    ids = {id for (id,) in _relevant(post_ids)}
    ids.update(post.pk for post in _with_media(post_ids) if is_bare_footage(post))
    request_grouping(sorted(ids | by_witnesses(post_ids)))


@prepared
def _relevant(post_ids: Collection[int]) -> QuerySet[Any]:
    posts = Post.objects.filter(in_values("id", post_ids), _RELEVANT | Q(report__isnull=False))
    return posts.values_list("id")


@prepared_objects
def _with_media(post_ids: Collection[int]) -> QuerySet[Post]:
    return Post.objects.filter(in_values("id", post_ids), HAS_MEDIA).only("text", "media")


@receiver(post_save, sender=Annotation)
@receiver(post_save, sender=Correction)
def _regroup_on_verdict_or_correction(instance: Annotation | Correction, **_: Any) -> None:
    Ungrouped.objects.create(post_id=instance.post_id)


@receiver([post_save, post_delete], sender=Mute)
def _regroup_on_mute(instance: Mute, **_: Any) -> None:
    recent = Post.objects.filter(received_at__gte=timezone.now() - MUTE_LOOKBACK)
    group_judged(list(recent.filter(author__iexact=instance.author).values_list("id", flat=True)))


@receiver(marks_changed)
def _regroup_on_mark(handles: set[str], **_: Any) -> None:
    recent = Report.objects.filter(post__received_at__gte=timezone.now() - MUTE_LOOKBACK)
    authors = recent.values_list("post", "post__author", "post__author_handle")
    request_grouping(id for id, *names in authors if not handles.isdisjoint(map(str.lower, names)))


@receiver(posts_erased)
def _regroup_on_erasure(post_ids: list[int], **_: Any) -> None:
    Fingerprint.objects.filter(post__in=post_ids).delete()
    Lookalike.objects.filter(post__in=post_ids).delete()
    Offer.objects.filter(post__in=post_ids).delete()
    hints = PlaceHint.objects.filter(Q(post__in=post_ids) | Q(source__in=post_ids))
    hinted = list(hints.values_list("post", flat=True))
    hints.delete()
    Report.objects.filter(post__in=hinted).update(placement_hash=0)  # to be placed again
    request_grouping(set(hinted) - set(post_ids))
    Verification.objects.filter(post__in=post_ids).update(credit="")
    VerificationChange.objects.filter(post__in=post_ids).update(credit="")
    request_grouping(Report.objects.filter(post__in=post_ids).values_list("post", flat=True))
