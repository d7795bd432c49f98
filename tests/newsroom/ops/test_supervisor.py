import os
import pty
import select
import signal
import subprocess
import sys

import psutil
import pytest

from newsroom.ops import supervisor
from tests.running_desk import PATIENCE, eventually


@pytest.fixture
def child(monkeypatch, tmp_path):
    """Ignores SIGTERM, as does its own child. Each start notes the two ids."""
    monkeypatch.setattr(supervisor, "RESTART_SECONDS", 0)
    script = f"trap '' TERM; sleep 600 & echo $$ $! >> {tmp_path}/starts; wait"
    (tmp_path / "starts").touch()
    child = supervisor.Child("stubborn", ["sh", "-c", script])
    child.starts = lambda: [
        [*map(int, line.split())] for line in (tmp_path / "starts").read_text().splitlines()
    ]
    yield child
    child.reap(0)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_dead_child_is_replaced_and_none_is_left_behind(child):
    [[first, _]] = eventually(child.starts)
    os.kill(first, signal.SIGKILL)
    eventually(lambda: child.revive() or len(child.starts()) == 2, "a second start")
    child.ask_to_stop()
    child.reap(0.1)
    eventually(lambda: all(has_ended(pid) for start in child.starts() for pid in start))


def test_a_start_that_fails_is_tried_again(child, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError("Cannot allocate memory")

    [[first, _]] = eventually(child.starts)
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", refuse)
        os.kill(first, signal.SIGKILL)
        eventually(lambda: child.revive() or "could not be started" in caplog.text)
    eventually(lambda: child.revive() or len(child.starts()) == 2, "a second start")


def test_a_child_has_its_own_group_in_our_session_where_niceness_counts(child):
    [[pid, _]] = eventually(child.starts)
    assert (os.getpgid(pid), os.getsid(pid)) == (pid, os.getsid(0))


def test_a_child_logs_to_a_terminal_that_suspends_background_writers():
    parent = """
import fcntl, os, termios, time
from newsroom.ops.supervisor import supervise
fcntl.ioctl(1, termios.TIOCSCTTY, 0)
os.system("stty tostop <&1")
with supervise({"part": ["echo", "logged"]}):
    time.sleep(600)
"""
    ours, terminal = pty.openpty()
    command = [sys.executable, "-c", parent]
    with subprocess.Popen(command, stdout=terminal, start_new_session=True) as process:
        try:
            assert select.select([ours], [], [], PATIENCE)[0]
            assert os.read(ours, 100).startswith(b"logged")
        finally:
            process.kill()
            os.close(ours)
            os.close(terminal)
