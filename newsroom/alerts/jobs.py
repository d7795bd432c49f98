"""The `alerts` process. It needs only the database, so no backlog or broker holds it up."""

import logging
import signal
import threading
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, close_old_connections
from django.utils import timezone

from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.dispatch import Dispatcher
from newsroom.alerts.models import Cursor, Delivery, Destination
from newsroom.alerts.outbox import queue_digests

POLL_SECONDS = 0.5
PARTING_SECONDS = 5  # for sends that are under way; the supervisor allows 8
HEARTBEAT = timedelta(seconds=15)
KEPT_FOR = timedelta(days=30)

logger = logging.getLogger(__name__)


def watch_forever() -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    courier = Dispatcher()
    while not stopping.is_set():
        busy = False
        try:
            close_old_connections()
            courier.collect()
            busy = raise_alerts()
            queue_digests()
            courier.dispatch()
            _keep_house()
        except (DatabaseError, InterfaceError) as error:
            # Also when a rule or a destination was removed in mid-round; the next is without it.
            logger.warning("The database failed, so alerts wait: %s", error)
        stopping.wait(POLL_SECONDS / 10 if busy else POLL_SECONDS)
    courier.collect(PARTING_SECONDS)


def _keep_house() -> None:
    now = timezone.now()
    if Cursor.current().seen_at < now - HEARTBEAT:
        Cursor.objects.update(seen_at=now)
        everywhere = Destination.objects.all()  # so that the index is used
        Delivery.objects.filter(destination__in=everywhere, created_at__lt=now - KEPT_FOR).delete()
