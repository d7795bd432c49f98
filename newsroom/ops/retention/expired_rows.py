"""Rows that have outlived their use. The `imports` part removes old uploads."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from newsroom.alerts.models import Delivery, Destination, Outage
from newsroom.jobs.models import Heartbeat, SetAsideItem
from newsroom.ops.retention.posts import BATCH_SIZE
from newsroom.posts.models import Tombstone
from newsroom.scoring.models import JudgeRequest

HEARTBEATS_KEPT = timedelta(days=1)  # a container has a new name at each start
HISTORY_KEPT = timedelta(days=30)


def remove_expired_rows() -> Iterator[int]:
    """Yields after each batch, and 0 because none of them is a post."""
    now = timezone.now()
    # The last heartbeat of each part stays, or a part that never came back would be forgotten.
    later = Heartbeat.objects.filter(part=OuterRef("part"), seen_at__gt=OuterRef("seen_at"))
    elsewhere = later.exclude(host=OuterRef("host"), pid=OuterRef("pid"))
    destinations = Destination.objects.all()  # named so that the deliveries' index is used
    expired: list[QuerySet[Any]] = [
        Session.objects.filter(expire_date__lt=now),
        Tombstone.objects.filter(expires_at__lt=now),
        JudgeRequest.objects.filter(expires_at__lt=now - timedelta(minutes=1)),
        Heartbeat.objects.filter(Exists(elsewhere), seen_at__lt=now - HEARTBEATS_KEPT),
        SetAsideItem.objects.filter(created_at__lt=now - HISTORY_KEPT),
        Outage.objects.filter(ended_at__lt=now - HISTORY_KEPT),
        Delivery.objects.filter(destination__in=destinations, created_at__lt=now - HISTORY_KEPT),
    ]
    for rows in expired:
        while batch := list(rows.values_list("pk", flat=True)[:BATCH_SIZE]):
            rows.filter(pk__in=batch).delete()
            yield 0
