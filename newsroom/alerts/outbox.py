"""The queue of deliveries. Alerts go in singly, or rolled into a digest."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from newsroom.alerts.history import store_messages
from newsroom.alerts.messages import in_each_language, message_for, with_alerts
from newsroom.alerts.models import (
    Alert,
    AlertReason,
    Delivery,
    DeliveryKind,
    DeliveryState,
    Destination,
    Emergency,
    Outage,
)
from newsroom.alerts.policy import DIGEST_AFTER, SURGE_WINDOW
from newsroom.incidents.models import AlertCheck
from newsroom.jobs.clock import elapsed, recent
from newsroom.web.pushing import Topic, announce

PAUSE_SECONDS = 1  # between two messages to one destination; Slack allows no more
MAX_RETRY_SECONDS = 300
MAX_URGENT_RETRY_SECONDS = 30
POSSIBLE_COPY_WAITS = timedelta(seconds=20)  # to see whether a flood follows
_POSSIBLE_COPY = Q(reason=AlertReason.POSSIBLE_COPY)


def lock_destinations() -> None:
    """Until the transaction ends, so that two processes do not queue the same message."""
    list(Destination.objects.select_for_update(no_key=True).order_by("id").values_list("id"))


def recent_alerts(destination: Destination) -> int:
    """Undelivered alerts count too, so that a service that recovers gets a digest, not a flood."""
    latest = destination.alerts.filter(recent("created_at", SURGE_WINDOW))
    waiting = Alert.objects.filter(
        delivery__in=Delivery.objects.filter(state=DeliveryState.WAITING, destination=destination)
    )
    urgent = Q(delivery__urgent=True) | _POSSIBLE_COPY
    return max(alerts.exclude(urgent).count() for alerts in (latest, waiting))


def queue_alert(alert: Alert, *, held: bool, urgent: bool) -> None:
    """Replaces an alert on the same incident that is still held for a digest."""
    earlier = (
        _held_for_a_digest()
        .filter(incident=alert.incident_id, destination=alert.destination)
        .first()
    )
    if earlier and alert.reason != AlertReason.POSSIBLE_COPY:
        alert.pk = earlier.pk
        if held:
            alert.reason, alert.created_at = earlier.reason, earlier.created_at
    if held:
        alert.save()
        announce(Topic.ALERTS)
    else:
        _deliver_singly(alert, urgent=urgent)


def _deliver_singly(alert: Alert, *, urgent: bool) -> None:
    emergency = f"post {alert.post_id}" if urgent else ""
    alert.delivery = create_delivery(alert.destination, DeliveryKind.SINGLE, emergency=emergency)
    alert.save()
    store_if_for_browser(alert.delivery)


def _held_for_a_digest() -> QuerySet[Alert]:
    return Alert.objects.filter(~_POSSIBLE_COPY, delivery=None)


def release_held_alerts() -> None:
    _release_possible_copies()
    _queue_digests()


def _release_possible_copies() -> None:
    held = Alert.objects.filter(_POSSIBLE_COPY, delivery=None)
    due = held.exclude(recent("created_at", POSSIBLE_COPY_WAITS))
    if not due.exists():
        return
    with transaction.atomic():
        lock_destinations()
        due.filter(Q(post__lookalike__in_flood=True) | Q(post=None)).delete()
        for alert in due.select_related("destination").order_by("id"):
            _deliver_singly(alert, urgent=True)


def _queue_digests() -> None:
    """One for each destination whose held alerts have waited long enough."""
    held = _held_for_a_digest()
    old = held.exclude(recent("created_at", DIGEST_AFTER))
    unsent = Delivery.objects.filter(state=DeliveryState.WAITING, form=DeliveryKind.DIGEST)
    due = Destination.objects.filter(
        Q(id__in=old.values("destination")) & ~Q(id__in=unsent.values("destination"))
    )
    if not due.exists():  # usually true, and then the lock is not needed
        return
    with transaction.atomic():
        lock_destinations()
        for destination in due:
            digest = create_delivery(destination, DeliveryKind.DIGEST)
            held.filter(destination=destination).update(delivery=digest)
            store_if_for_browser(digest)


def queue_test(destination: Destination) -> Delivery:
    return create_delivery(destination, DeliveryKind.TEST)


def queue_outage(outage: Outage, form: DeliveryKind) -> None:
    for destination in Destination.objects.filter(hears_outages=True):
        store_if_for_browser(create_delivery(destination, form, outage=outage))


def sendable() -> QuerySet[Delivery]:
    """Due, and not held back by a pause that its service asked for."""
    return due_deliveries().filter(destination__in=unpaused_destinations())


def due_deliveries() -> QuerySet[Delivery]:
    urgent = elapsed("due_at", timedelta(seconds=MAX_URGENT_RETRY_SECONDS)) & Q(urgent=True)
    any_kind = elapsed("due_at", timedelta(seconds=MAX_RETRY_SECONDS))
    return Delivery.objects.filter(urgent | any_kind, state=DeliveryState.WAITING)


def unpaused_destinations() -> QuerySet[Destination]:
    """A pause that begins in the future dates from before the clock was set back."""
    now = timezone.now()
    return Destination.objects.exclude(busy_since__lte=now, busy_until__gt=now)


def paused_until(destination: Destination) -> datetime | None:
    """The end of a pause that its service asked for, while that lasts."""
    since, until = destination.busy_since, destination.busy_until
    requested = until - since > timedelta(seconds=PAUSE_SECONDS)
    return until if requested and since <= timezone.now() < until else None


def next_try_at(delivery: Delivery) -> datetime | None:
    """None unless it is waiting for a time that is still to come."""
    at = max(delivery.due_at, paused_until(delivery.destination) or delivery.due_at)
    return at if delivery.state == DeliveryState.WAITING and at > timezone.now() else None


def resume(destination: Destination) -> None:
    """After a change of address: the old one's pause and failures say nothing about the new."""
    Destination.objects.filter(id=destination.pk).update(busy_until=timezone.now())
    try_again(Q(destination=destination, state=DeliveryState.WAITING))


def try_again(deliveries: Q) -> int:
    """Make the undelivered ones among them due now. A service's pause still holds them back."""
    unsent = Delivery.objects.filter(
        deliveries, state__in=[DeliveryState.WAITING, DeliveryState.FAILED]
    )
    return unsent.update(state=DeliveryState.WAITING, due_at=timezone.now())


def withdraw_unsent() -> None:
    """Called after a restore: the desk that was backed up has already sent these."""
    held = Alert.objects.filter(delivery=None)
    for destination in Destination.objects.filter(id__in=held.values("destination")):
        digest = destination.deliveries.create(form=DeliveryKind.DIGEST)
        held.filter(destination=destination).update(delivery=digest)
    Delivery.objects.filter(state=DeliveryState.WAITING).update(
        state=DeliveryState.WITHDRAWN, problem="", http_status=None
    )
    Emergency.objects.filter(acknowledged_at=None).delete()
    AlertCheck.objects.all().delete()


def create_delivery(
    destination: Destination, form: DeliveryKind, *, emergency: str = "", **fields: Any
) -> Delivery:
    """With the key of an `emergency`, it is urgent."""
    if emergency:
        fields |= {"urgent": True, "emergency": Emergency.objects.get_or_create(key=emergency)[0]}
    announce(Topic.ALERTS)
    # Open pages watch the browser's deliveries, so nothing has to send them.
    state = DeliveryState.SENT if destination.is_browser else DeliveryState.WAITING
    return destination.deliveries.create(form=form, state=state, **fields)


def store_if_for_browser(delivery: Delivery) -> None:
    """It counts as sent at once, and each reader gets it in their own language."""
    if delivery.destination.is_browser:
        delivery = with_alerts(Delivery.objects.all()).get(id=delivery.pk)
        store_messages(delivery, in_each_language(lambda: message_for(delivery)))
