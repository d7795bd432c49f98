"""The training worker. Each run is a process of its own, which the worker watches.

That frees a run's memory, makes Cancel immediate, and lets the worker record why a run died.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

from django.db import close_old_connections
from django.utils.translation import gettext_noop

from newsroom.jobs.leases import Lease
from newsroom.jobs.loop import UNAVAILABLE, Stopping, checkpoint, stopping
from newsroom.training import runs
from newsroom.training.models import Run

WATCH_SECONDS = 1
HUNG_SECONDS = 30 * 60  # without a report of progress
HUNG = gettext_noop("The run stopped making progress.")
DESK_STOPPED = gettext_noop("The desk was stopped during the run.")
KILLED = gettext_noop("The run was killed, most likely for lack of memory.")


def run_next() -> None:
    """Start the queued run, if any, and block until it ends."""
    runs.fail_abandoned()
    runs.request_due_run()
    if not stopping.is_set() and (lease := runs.claim_run()):
        [id] = lease.ids
        try:
            # A run that is killed cannot clear up after itself.
            with (
                TemporaryDirectory(prefix="hinomi-run-") as scratch,
                _start(id, scratch) as process,
            ):
                try:
                    runs.fail(id, _watch(id, lease, process))  # unless it has ended in another way
                finally:
                    process.kill()
        except Exception as error:
            runs.fail(id, f"{type(error).__name__}: {error}")
            raise


def _start(id: int, scratch: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "newsroom", "conduct_run", str(id)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch}
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment)


def _watch(id: int, lease: Lease[Run], process: subprocess.Popen[bytes]) -> str:
    """Returns the cause of failure, to be used unless the run has recorded its own end."""
    last_progress, since = None, time.monotonic()
    while time.monotonic() - since < HUNG_SECONDS:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(WATCH_SECONDS)
            return KILLED if status == -signal.SIGKILL else f"The run ended with status {status}."
        try:
            checkpoint()
            lease.renew()
            if not (progress := runs.running(id).values_list("stage", "progress").first()):
                return ""
            if progress != last_progress:
                last_progress, since = progress, time.monotonic()
        except UNAVAILABLE:
            close_old_connections()
        except Stopping:
            return DESK_STOPPED
    return HUNG
