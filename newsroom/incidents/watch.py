"""The `grouping` process. In a disaster most posts are leads, and scoring needs a core alone."""

import logging
import signal
import threading

from django.db import DatabaseError, InterfaceError, close_old_connections

from newsroom.incidents.grouping import BATCH_SIZE, group_next_batch

POLL_SECONDS = 0.25

logger = logging.getLogger(__name__)


def group_forever() -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    while not stopping.is_set():
        try:
            close_old_connections()
            if group_next_batch() == BATCH_SIZE:
                continue
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The database failed, so grouping waits: %s", error)
        stopping.wait(POLL_SECONDS)
