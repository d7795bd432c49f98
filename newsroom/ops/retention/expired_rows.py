"""Rows that have outlived their use. Deliveries and uploads are cleared by their own processes."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from newsroom.alerts.models import Outage
from newsroom.ops.models import Pulse
from newsroom.ops.retention.posts import BATCH_SIZE
from newsroom.posts.models import Tombstone
from newsroom.scoring.models import Heartbeat, Question

HOSTS_KEPT = timedelta(days=1)  # a container has a new name at each start
OUTAGES_KEPT = timedelta(days=30)


def remove_expired_rows() -> Iterator[int]:
    """Yields after each batch, and 0 because none of them is a post."""
    now = timezone.now()
    # The last pulse of each part stays, or a part that never came back would be forgotten.
    replaced = Exists(Pulse.objects.filter(part=OuterRef("part"), seen_at__gt=OuterRef("seen_at")))
    scraps: list[QuerySet[Any]] = [
        Session.objects.filter(expire_date__lt=now),
        Tombstone.objects.filter(expires_at__lt=now),
        Question.objects.filter(expires_at__lt=now - HOSTS_KEPT),
        Heartbeat.objects.filter(seen_at__lt=now - OUTAGES_KEPT),
        Pulse.objects.filter(replaced, seen_at__lt=now - HOSTS_KEPT),
        Outage.objects.filter(ended_at__lt=now - OUTAGES_KEPT),
    ]
    for rows in scraps:
        while batch := list(rows.values_list("pk", flat=True)[:BATCH_SIZE]):
            rows.filter(pk__in=batch).delete()
            yield 0
