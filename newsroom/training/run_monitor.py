"""The training worker. Each run is a process of its own, which the worker watches.

So a run's memory is given back, Cancel works at once, and a run that is killed leaves someone to
say why.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory

from django.db import DatabaseError, close_old_connections
from django.utils import timezone
from django.utils.translation import gettext_noop

from newsroom.training import runs

WATCH_SECONDS = 1
DESK_STOPPED = gettext_noop("The desk was stopped during the run.")
KILLED = gettext_noop("The run was killed, most likely for lack of memory.")

stopping = threading.Event()


def attend() -> None:
    runs.fail_abandoned()
    runs.request_due_run()
    if not stopping.is_set() and (id := runs.claim_run()):
        # A run that is killed cannot clear up after itself.
        with TemporaryDirectory(prefix="hinomi-run-") as scratch, _start(id, scratch) as process:
            try:
                runs.fail(id, _watch(id, process))  # unless it has ended in another way
            finally:
                process.kill()


def _start(id: int, scratch: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "newsroom", "conduct_run", str(id)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch}
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment)


def _watch(id: int, process: subprocess.Popen[bytes]) -> str:
    """Why the run is over, should it not have said so itself."""
    while not stopping.is_set():
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(WATCH_SECONDS)
            return KILLED if status == -signal.SIGKILL else f"The run ended with status {status}."
        try:
            if not runs.running(id).update(seen_at=timezone.now()):
                return ""
        except DatabaseError:  # busy, or away for a moment
            close_old_connections()
    return DESK_STOPPED
