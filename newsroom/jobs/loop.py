"""The one loop. It calls each job again and again, survives any error, and records heartbeats.

Pauses are timed by the monotonic clock, so setting the time does not affect them.
"""

import faulthandler
import logging
import os
import shutil
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from math import inf

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from newsroom import call_with_stack_space
from newsroom.jobs.models import SILENT_AFTER, Heartbeat

HEARTBEAT_SECONDS = 10
RETRY_SECONDS = 1
SHUTDOWN_SECONDS = 6  # the supervisor allows 8
HUNG_SECONDS = 60  # on top of two leases
STDERR = 2
# The database or the broker is away, busy or full. No item is to blame.
UNAVAILABLE = (OperationalError, InterfaceError, BrokerError)

logger = logging.getLogger(__name__)
stopping = threading.Event()
_thread = threading.local()  # `job`: the one whose round this thread is in
_deadlines: dict[int, float] = {}  # by thread: see `watchdog`
_deadlines_lock = threading.Lock()


class Stopping(BaseException):
    """The process was asked to stop. Like `KeyboardInterrupt`, it passes `except Exception`."""


@dataclass
class Job:
    name: str
    work: Callable[[], object]  # one round; gives a true value if more may be waiting
    interval: float  # seconds between idle rounds; well under a minute
    part: str = ""  # whose health it counts for, if any
    rest: float = 0  # seconds between busy rounds, which leaves the CPU to other jobs
    close: Callable[[], None] = lambda: None
    _last_heartbeat: float = -inf

    def run(self) -> None:
        """Until the process stops."""
        with self._logging_errors():
            # Already too old, so that a job that never succeeds shows as silent.
            self._write_heartbeat(timezone.now() - SILENT_AFTER)
        while not stopping.is_set():
            busy = self.run_round()
            idle = max(self.interval, RETRY_SECONDS if busy is None else 0)
            stopping.wait(self.rest if busy else idle)
        with self._logging_errors():
            self.close()
        connection.close()

    def run_round(self) -> bool | None:
        """Whether more may be waiting. None if the round failed, which leaves no heartbeat."""
        _thread.job = self
        try:
            with self._logging_errors():
                close_old_connections()
                busy = call_with_stack_space(self.work)
                self.record_heartbeat()
                return bool(busy)
            return None
        finally:
            _thread.job = None

    def record_heartbeat(self) -> None:
        if time.monotonic() - self._last_heartbeat >= HEARTBEAT_SECONDS:
            self._write_heartbeat(timezone.now())
            self._last_heartbeat = time.monotonic()

    def _write_heartbeat(self, seen_at: datetime) -> None:
        if not self.part:
            return
        heartbeat = Heartbeat(
            job=self.name,
            part=self.part,
            host=socket.gethostname(),
            pid=os.getpid(),
            seen_at=seen_at,
            free_bytes=shutil.disk_usage(settings.HOME).free,
        )
        Heartbeat.objects.bulk_create(
            [heartbeat],
            update_conflicts=True,
            unique_fields=["job", "host", "pid"],
            update_fields=["seen_at", "stopped", "free_bytes"],
        )

    @contextmanager
    def _logging_errors(self) -> Iterator[None]:
        try:
            yield
        except Stopping:
            pass
        except UNAVAILABLE as error:
            logger.warning("%s waits for the database or the broker: %s", self.name, error)
        except Exception:
            logger.exception("%s failed, and will try again", self.name)


@contextmanager
def running(jobs: Sequence[Job]) -> Iterator[None]:
    """Runs each job in a thread for as long as the block lasts."""
    threads = [threading.Thread(target=job.run, name=job.name, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
    with suppress(*UNAVAILABLE):
        Heartbeat.objects.filter(host=socket.gethostname(), pid=os.getpid()).update(stopped=True)


def checkpoint(pause: float = 0) -> None:
    """For a long round, after each step: counts as progress, and raises `Stopping` when due."""
    if stopping.wait(pause):
        raise Stopping
    if threading.get_ident() in _deadlines:
        _set_deadline()
    if job := getattr(_thread, "job", None):
        job.record_heartbeat()


@contextmanager
def watchdog() -> Iterator[None]:
    """Ends the process if the block hangs, even in native code, and logs where it was."""
    _set_deadline()
    try:
        yield
    finally:
        _set_deadline(clear=True)


def _set_deadline(*, clear: bool = False) -> None:
    """A process has only one such timer, so it is set to the earliest thread's deadline."""
    with _deadlines_lock:
        now = time.monotonic()
        _deadlines[threading.get_ident()] = now + HUNG_SECONDS + 2 * settings.LEASE_SECONDS
        if clear:
            del _deadlines[threading.get_ident()]
        if _deadlines:
            seconds = max(min(_deadlines.values()) - now, 0.001)
            faulthandler.dump_traceback_later(seconds, exit=True, file=STDERR)
        else:
            faulthandler.cancel_dump_traceback_later()
