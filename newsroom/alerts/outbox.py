"""Turning alerts into deliveries: singly, or rolled into a digest."""

from typing import Any

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from newsroom.alerts.models import (
    Alert,
    Cursor,
    Delivery,
    DeliveryKind,
    DeliveryState,
    Destination,
    Outage,
)
from newsroom.alerts.policy import DIGEST_AFTER, SURGE_WINDOW
from newsroom.incidents.models import Incident, Report


def recent_alerts(destination: Destination) -> int:
    """Those not yet delivered count too, so that a service comes back to a digest, not a flood."""
    recent = destination.alerts.filter(created_at__gt=timezone.now() - SURGE_WINDOW)
    waiting = Alert.objects.filter(
        delivery__in=Delivery.objects.filter(state=DeliveryState.WAITING, destination=destination)
    )
    return max(alerts.filter(life_at_risk=False).count() for alerts in (recent, waiting))


def queue_alert(alert: Alert, *, held: bool) -> None:
    """It takes the place of one on the same incident that is still being held."""
    earlier = Alert.objects.filter(
        incident=alert.incident_id, destination=alert.destination, delivery=None
    ).first()
    if earlier:
        alert.pk = earlier.pk
        if held:
            alert.reason, alert.created_at = earlier.reason, earlier.created_at
    if not held:
        alert.delivery = _deliver(alert.destination, DeliveryKind.SINGLE, urgent=alert.life_at_risk)
    alert.save()


def queue_digests() -> None:
    """One for each destination whose held alerts have waited long enough."""
    held = Alert.objects.filter(delivery=None)
    ripe = held.filter(created_at__lte=timezone.now() - DIGEST_AFTER)
    stuck = Delivery.objects.filter(state=DeliveryState.WAITING, form=DeliveryKind.DIGEST)
    due = Destination.objects.filter(
        Q(id__in=ripe.values("destination")) & ~Q(id__in=stuck.values("destination"))
    )
    if not due.exists():  # without queueing for the lock
        return
    with transaction.atomic():
        Cursor.objects.select_for_update().first()
        for destination in due:
            held.filter(destination=destination).update(
                delivery=_deliver(destination, DeliveryKind.DIGEST)
            )


def queue_test(destination: Destination) -> Delivery:
    return _deliver(destination, DeliveryKind.TEST)


def queue_outage(outage: Outage, form: DeliveryKind) -> None:
    for destination in Destination.objects.filter(hears_outages=True):
        _deliver(destination, form, outage=outage)


def try_again(deliveries: Q) -> int:
    """Make those that have not arrived due now."""
    unsent = Delivery.objects.filter(
        deliveries, state__in=[DeliveryState.WAITING, DeliveryState.FAILED]
    )
    return unsent.update(state=DeliveryState.WAITING, due_at=timezone.now())


def withdraw_unsent() -> None:
    """For a restored desk. The one that it was copied from went on to send these."""
    held = Alert.objects.filter(delivery=None)
    for destination in Destination.objects.filter(id__in=held.values("destination")):
        digest = destination.deliveries.create(form=DeliveryKind.DIGEST)
        held.filter(destination=destination).update(delivery=digest)
    Delivery.objects.filter(state=DeliveryState.WAITING).update(
        state=DeliveryState.WITHDRAWN, problem="", http_status=None
    )
    Cursor.objects.update(
        growth=Incident.objects.aggregate(last=Max("growth", default=0))["last"],
        report=Report.objects.aggregate(last=Max("id", default=0))["last"],
    )


def _deliver(destination: Destination, form: DeliveryKind, **fields: Any) -> Delivery:
    # Pages come and fetch theirs.
    state = DeliveryState.SENT if destination.is_browser else DeliveryState.WAITING
    return destination.deliveries.create(form=form, state=state, **fields)
