"""Keeping the parts of a desk running, and leaving none behind."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

RESTART_SECONDS = 2  # the least time between two starts of one part
LONGEST_RESTART_SECONDS = 30  # it doubles up to this for a part that cannot start
GRACE_SECONDS = 8

logger = logging.getLogger(__name__)


class Child:
    """A process group of its own: Ctrl-C reaches only the parent, which then stops each child."""

    def __init__(self, name: str, command: list[str]) -> None:
        self.name, self._command = name, command
        self._pause = RESTART_SECONDS
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        # The pipe closes however the parent ends: see `end_with_parent`.
        # In no session of its own, or Linux would give it an equal share whatever its niceness.
        self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, process_group=0)
        self._reaped = False

    def revive(self) -> None:
        if self._process.poll() is None:
            return
        if not self._reaped:
            logger.warning(
                "%s ended with status %s; starting it again", self.name, self._process.returncode
            )
            self.reap(0)
        if (age := time.monotonic() - self._started) > self._pause:
            settled = age > 2 * LONGEST_RESTART_SECONDS
            doubled = min(2 * self._pause, LONGEST_RESTART_SECONDS)
            self._pause = RESTART_SECONDS if settled else doubled
            try:
                self._start()
            except OSError as error:  # out of memory, say; the other parts must not stop for it
                logger.warning("%s could not be started: %s", self.name, error)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def reap(self, timeout: float) -> None:
        """Wait for the child, then end whatever is left of its group."""
        if self._reaped:  # its id may be another process's by now
            return
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._reaped = True


class Supervisor:
    def __init__(self) -> None:
        self.children: list[Child] = []
        self._stopping = False

    def start(self, commands: Mapping[str, list[str]]) -> None:
        if not self._stopping:
            self.children.extend(Child(name, command) for name, command in commands.items())

    def stop(self, *_: object) -> None:
        self._stopping = True

    def watch(self) -> bool:
        """Pause briefly and restart what has died. False once a signal has asked for the end."""
        time.sleep(0.2)
        if not self._stopping:
            for child in self.children:
                child.revive()
        return not self._stopping


@contextmanager
def supervise(commands: Mapping[str, list[str]]) -> Iterator[Supervisor]:
    supervisor = Supervisor()
    # Children inherit this. Under `stty tostop`, their first line of log would suspend them.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, supervisor.stop)
    try:
        supervisor.start(commands)
        yield supervisor
    finally:
        for child in supervisor.children:
            child.ask_to_stop()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in supervisor.children:
            child.reap(max(0, deadline - time.monotonic()))


def end_with_parent() -> None:
    """For a child: stop when the parent's pipe closes, which it does even after kill -9."""

    def wait() -> None:
        while os.read(0, 1024):
            pass
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
