"""Sending the deliveries that are due.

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

from classifier.signals.places.areas import prefectures_in
from newsroom.alerts.history import store_messages, with_failure
from newsroom.alerts.messages import (
    current_alerts,
    first_delivery,
    incident_of,
    message_for,
    with_alerts,
)
from newsroom.alerts.models import (
    MAX_DESTINATIONS,
    WORDED_ONCE,
    Delivery,
    DeliveryKind,
    DeliveryProblem,
    DeliveryState,
    Destination,
)
from newsroom.alerts.outbox import (
    MAX_RETRY_SECONDS,
    MAX_URGENT_RETRY_SECONDS,
    PAUSE_SECONDS,
    due_deliveries,
    unpaused_destinations,
)
from newsroom.alerts.sending import OutgoingMessage, SendFailure, send
from newsroom.incidents.models import Incident
from newsroom.jobs.leases import Lease, acquire, unleased
from newsroom.jobs.models import SetAsideItem
from newsroom.jobs.queues import isolate_failures
from newsroom.posts.models import Post
from newsroom.web.pushing import Topic, announce

FIRST_RETRY_SECONDS = 5
GIVE_UP_AFTER = timedelta(hours=6)
SHUTDOWN_SECONDS = 5  # for sends that are under way

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_DESTINATIONS, "alerts")
        self._in_flight: dict[Future[SendFailure | None], tuple[Delivery, Lease[Destination]]] = {}

    def run_round(self) -> None:
        self.collect()
        self.dispatch()

    def dispatch(self) -> None:
        """Start the next delivery of each destination that is free."""
        ready = unpaused_destinations().filter(
            unleased(), id__in=due_deliveries().values("destination")
        )
        for id in list(ready.values_list("id", flat=True)):
            if not (lease := acquire(unpaused_destinations(), [id])):
                continue
            if found := _next_message(id):
                delivery, message = found
                self._in_flight[self._threads.submit(_attempt, message)] = delivery, lease
            else:
                lease.release()

    def collect(self, timeout: float = 0) -> None:
        """Record finished attempts, waiting up to `timeout` seconds for running ones."""
        for attempt in wait(self._in_flight, timeout).done:
            _record(*self._in_flight[attempt], attempt.result())
            del self._in_flight[attempt]
        for _, lease in self._in_flight.values():
            lease.renew()

    def close(self) -> None:
        self.collect(SHUTDOWN_SECONDS)


def _next_message(destination_id: int) -> tuple[Delivery, OutgoingMessage] | None:
    due = due_deliveries().filter(destination=destination_id)
    ready: list[OutgoingMessage] = []
    # Oldest due time first, so that a delivery that always fails cannot starve the rest.
    while delivery := with_alerts(due).order_by("-urgent", "due_at", "id").first():
        for _, error in isolate_failures([delivery], lambda one: ready.extend(_compose(*one))):
            logger.error("Delivery %s could not be worded", delivery.pk, exc_info=error)
            SetAsideItem.record("deliveries", delivery.pk, error)
            failed = due.filter(id=delivery.pk)
            failed.update(state=DeliveryState.FAILED, problem=DeliveryProblem.INTERNAL)
        if ready:
            return delivery, ready[0]
    return None


def _compose(delivery: Delivery) -> list[OutgoingMessage]:
    """Its message, whose words are stored for the log. One with nothing to say is withdrawn."""
    destination = delivery.destination
    with translation.override(destination.language):
        message = message_for(delivery)
    if not message:
        row = Delivery.objects.filter(id=delivery.pk)
        row.update(state=DeliveryState.WITHDRAWN, problem="", http_status=None)
        return []
    if delivery.form not in WORDED_ONCE:
        store_messages(delivery, {destination.language: message})
    return [OutgoingMessage(destination, message, delivery.urgent, _webhook_details(delivery))]


def _webhook_details(delivery: Delivery) -> dict[str, Any]:
    escalated = delivery.emergency if delivery.form == DeliveryKind.ESCALATION else None
    incidents = [
        _incident_details(incident_of(alert), alert.reason)
        | {"witnesses": alert.witnesses, "life_at_risk": alert.life_at_risk}
        | (_plea_details(alert.post) if alert.is_plea and alert.post else {})
        for alert in current_alerts((escalated and first_delivery(escalated)) or delivery)
    ]
    if delivery.sending:
        incidents.append(_incident_details(delivery.sending.incident, "sent"))
    return {"delivery": delivery.pk, "kind": delivery.form, "incidents": incidents}


def _incident_details(incident: Incident, reason: str) -> dict[str, Any]:
    names = ("id", "category", "prefectures", "lat", "lon", "witnesses", "life_at_risk")
    return {name: getattr(incident, name) for name in names} | {"reason": reason}


def _plea_details(post: Post) -> dict[str, Any]:
    """Its own place, which need not be its incident's."""
    if not (places := post.found_places):
        return {}
    return {"prefectures": prefectures_in(post.area), "lat": places[0].lat, "lon": places[0].lon}


def _attempt(message: OutgoingMessage) -> SendFailure | None:
    try:
        return send(message)
    except Exception as error:
        where = "".join(traceback.format_tb(error.__traceback__))  # its text may quote the address
        logger.error("Sending an alert raised %s\n%s", type(error).__name__, where)
        return SendFailure(DeliveryProblem.INTERNAL)


@transaction.atomic
def _record(delivery: Delivery, lease: Lease[Destination], failure: SendFailure | None) -> None:
    now = timezone.now()
    pause = timedelta(seconds=max(PAUSE_SECONDS, failure.pause_seconds if failure else 0))
    lease.release(busy_since=now, busy_until=now + pause)
    announce(Topic.ALERTS)
    row, attempts = Delivery.objects.filter(id=delivery.pk), delivery.attempts + 1
    if not failure:
        row.update(
            state=DeliveryState.SENT, sent_at=now, attempts=attempts, problem="", http_status=None
        )
        # The service is back, so retry its other deliveries now.
        waiting = delivery.destination.deliveries.filter(state=DeliveryState.WAITING)
        waiting.filter(due_at__gt=now).update(due_at=now)
        return
    max_backoff = MAX_URGENT_RETRY_SECONDS if delivery.urgent else MAX_RETRY_SECONDS
    backoff = timedelta(seconds=min(FIRST_RETRY_SECONDS * 2**delivery.attempts, max_backoff))
    give_up = delivery.form == DeliveryKind.TEST or now - delivery.created_at > GIVE_UP_AFTER
    row.update(
        state=DeliveryState.FAILED if give_up else DeliveryState.WAITING,
        attempts=attempts,
        due_at=now + (pause if failure.pause_seconds else backoff),
        problem=failure.problem,
        http_status=failure.http_status,
        failures=with_failure(delivery, failure.problem, failure.http_status),
    )
    if not delivery.attempts:
        logger.warning("An alert did not reach %r: %s", str(delivery.destination), failure.problem)
