"""Working off the deliveries that are due.

Each destination is leased and sent to in a thread of its own, so a slow one holds up no other. Only
the calling thread uses the database, and no transaction is open during a send.
"""

import logging
import traceback
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone, translation

from newsroom.alerts.messages import current_alerts, incident_of, message_for, with_alerts
from newsroom.alerts.models import (
    Delivery,
    DeliveryKind,
    DeliveryProblem,
    DeliveryState,
    Destination,
)
from newsroom.alerts.models.destination import MAX_DESTINATIONS
from newsroom.alerts.sending import LONGEST_SECONDS, OutgoingMessage, SendFailure, send

LEASE = timedelta(seconds=LONGEST_SECONDS + 15)
PAUSE_SECONDS = 1  # between two messages to one destination, which is Slack's limit
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 5, 300
LONGEST_URGENT_RETRY_SECONDS = 30
GIVE_UP_AFTER = timedelta(hours=6)

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_DESTINATIONS, "alerts")
        self._under_way: dict[Future[SendFailure | None], Delivery] = {}

    def dispatch(self) -> None:
        """Start the next delivery of each destination that is free."""
        now = timezone.now()
        due = Delivery.objects.filter(state=DeliveryState.WAITING, due_at__lte=now)
        free = Destination.objects.filter(busy_until__lte=now)
        for id in list(free.filter(id__in=due.values("destination")).values_list("id", flat=True)):
            if not free.filter(id=id).update(busy_until=now + LEASE):
                continue
            if parcelled := _next_parcel(id):
                delivery, parcel = parcelled
                self._under_way[self._threads.submit(_attempt, parcel)] = delivery
            else:
                Destination.objects.filter(id=id).update(busy_until=now)

    def collect(self, patience: float = 0) -> None:
        """Record the attempts that have ended, or do within `patience` seconds."""
        for attempt in wait(self._under_way, patience).done:
            _record(self._under_way[attempt], attempt.result())
            del self._under_way[attempt]


def _next_parcel(destination_id: int) -> tuple[Delivery, OutgoingMessage] | None:
    due = Delivery.objects.filter(
        destination=destination_id, state=DeliveryState.WAITING, due_at__lte=timezone.now()
    )
    # By the time when each fell due, so that one which always fails cannot starve the rest.
    while delivery := with_alerts(due).order_by("-urgent", "due_at", "id").first():
        with translation.override(delivery.destination.language):
            if message := message_for(delivery):
                parcel = OutgoingMessage(
                    delivery.destination, message, delivery.urgent, _details(delivery)
                )
                return delivery, parcel
        due.filter(id=delivery.pk).update(
            state=DeliveryState.WITHDRAWN, problem="", http_status=None
        )
    return None


def _details(delivery: Delivery) -> dict[str, Any]:
    incidents = [
        {
            "id": (incident := incident_of(alert)).pk,
            "reason": alert.reason,
            "category": incident.category,
            "prefectures": incident.prefectures,
            "lat": incident.lat,
            "lon": incident.lon,
            "witnesses": alert.witnesses,
            "life_at_risk": alert.life_at_risk,
        }
        for alert in current_alerts(delivery)
    ]
    return {"delivery": delivery.pk, "incidents": incidents}


def _attempt(parcel: OutgoingMessage) -> SendFailure | None:
    try:
        return send(parcel)
    except Exception as error:
        where = "".join(traceback.format_tb(error.__traceback__))  # its text may quote the address
        logger.error("Sending an alert raised %s\n%s", type(error).__name__, where)
        return SendFailure(DeliveryProblem.INTERNAL)


@transaction.atomic
def _record(delivery: Delivery, failure: SendFailure | None) -> None:
    now = timezone.now()
    pause = timedelta(seconds=max(PAUSE_SECONDS, failure.pause_seconds if failure else 0))
    Destination.objects.filter(id=delivery.destination_id).update(busy_until=now + pause)
    row, attempts = Delivery.objects.filter(id=delivery.pk), delivery.attempts + 1
    if not failure:
        row.update(state=DeliveryState.SENT, attempts=attempts, problem="", http_status=None)
        # The service is back, so the others need not sit out their waits.
        delivery.destination.deliveries.filter(state=DeliveryState.WAITING, due_at__gt=now).update(
            due_at=now
        )
        return
    longest = LONGEST_URGENT_RETRY_SECONDS if delivery.urgent else LONGEST_RETRY_SECONDS
    backoff = timedelta(seconds=min(FIRST_RETRY_SECONDS * 2**delivery.attempts, longest))
    hopeless = delivery.form == DeliveryKind.TEST or now - delivery.created_at > GIVE_UP_AFTER
    row.update(
        state=DeliveryState.FAILED if hopeless else DeliveryState.WAITING,
        attempts=attempts,
        due_at=now + (pause if failure.pause_seconds else backoff),
        problem=failure.problem,
        http_status=failure.http_status,
    )
    if not delivery.attempts:
        logger.warning("An alert did not reach %r: %s", str(delivery.destination), failure.problem)
