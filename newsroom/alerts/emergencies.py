"""Acknowledging urgent alerts, and passing on those that nobody has acknowledged in time."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.alerts.models import DeliveryKind, Destination, Emergency
from newsroom.alerts.outbox import create_delivery, lock_destinations
from newsroom.jobs.clock import recent
from newsroom.web.pushing import Topic, announce

OPEN_FOR = timedelta(hours=6)  # after which pages stop asking for an acknowledgement


def unacknowledged() -> QuerySet[Emergency]:
    return Emergency.objects.filter(recent("created_at", OPEN_FOR), acknowledged_at=None)


def acknowledge(emergencies: QuerySet[Emergency], editor: User) -> None:
    """Of two who press at once, the first is named."""
    waiting = emergencies.filter(acknowledged_at=None)
    if waiting.update(acknowledged_by=editor, acknowledged_at=timezone.now()):
        announce(Topic.ALERTS)


def escalate() -> None:
    for destination in Destination.objects.filter(escalate_after__isnull=False):
        in_time = recent("created_at", timedelta(minutes=destination.escalate_after or 0))
        passed_on = destination.deliveries.filter(
            recent("created_at", OPEN_FOR), form=DeliveryKind.ESCALATION, emergency__isnull=False
        )
        overdue = unacknowledged().exclude(in_time).exclude(id__in=passed_on.values("emergency"))
        if not overdue.exists():  # usually true, and then the lock is not needed
            continue
        with transaction.atomic():
            lock_destinations()
            for emergency in overdue.order_by("id"):
                create_delivery(destination, DeliveryKind.ESCALATION, emergency=emergency.key)
