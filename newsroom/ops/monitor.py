"""A thread in each process that says that it is alive, and looks whether the others are.

So there is no one watcher whose own death would go unnoticed.
"""

import logging
import shutil
import socket
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, close_old_connections
from django.utils import timezone

from newsroom.alerts.outages import update_outages
from newsroom.ops.models import Pulse
from newsroom.ops.signs import part_signs, source_signs
from newsroom.sources.models.source import SILENT_AFTER

ROUND_SECONDS = 20
PARTING_SECONDS = 2

logger = logging.getLogger(__name__)


class HealthMonitor:
    def __init__(self, part: str, parts: Collection[str]) -> None:
        self._part, self._parts, self._host = part, parts, socket.gethostname()
        self._watching_since = self._last_round = time.time()

    def go_round(self) -> None:
        self.beat()
        now = time.time()
        # Whatever stopped this one, a restart, a sleeping laptop or the database, stopped the
        # others too, and they get their time to report.
        if now - self._last_round > 3 * ROUND_SECONDS:
            self._watching_since = now
        self._last_round = now
        if now - self._watching_since >= SILENT_AFTER.total_seconds():
            update_outages([*source_signs(), *part_signs(self._parts)])

    def beat(self, *, stopped: bool = False) -> None:
        pulse = Pulse(
            part=self._part,
            host=self._host,
            seen_at=timezone.now(),
            stopped=stopped,
            free_bytes=shutil.disk_usage(settings.HOME).free,
        )
        Pulse.objects.bulk_create(
            [pulse],
            update_conflicts=True,
            unique_fields=["part", "host"],
            update_fields=["seen_at", "stopped", "free_bytes"],
        )

    def watch(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                close_old_connections()
                self.go_round()
            except (Error, OSError) as error:
                logger.warning("Cannot report that %s is alive: %s", self._part, error)
            stopping.wait(ROUND_SECONDS)


@contextmanager
def keeping_watch(part: str, parts: Collection[str]) -> Iterator[None]:
    watchman, stopping = HealthMonitor(part, parts), threading.Event()
    crashed = False

    def watch() -> None:
        watchman.watch(stopping)
        if not crashed:
            with suppress(Error, OSError):
                watchman.beat(stopped=True)

    thread = threading.Thread(target=watch, name="watchman", daemon=True)
    thread.start()
    try:
        yield
    except Exception:
        crashed = True
        raise
    finally:
        stopping.set()
        thread.join(PARTING_SECONDS)
