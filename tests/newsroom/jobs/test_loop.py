import subprocess
import sys
import threading

import pytest
from django.db import OperationalError

from newsroom.jobs import loop
from newsroom.jobs.loop import Job, checkpoint
from newsroom.jobs.models import Heartbeat
from tests.jobs import set_clock
from tests.running_desk import PATIENCE

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]


@pytest.fixture(autouse=True)
def stopping(monkeypatch):
    monkeypatch.setattr(loop, "stopping", event := threading.Event())
    monkeypatch.setattr(loop, "RETRY_SECONDS", 0)
    monkeypatch.setattr(loop, "HEARTBEAT_SECONDS", 0)
    monkeypatch.setattr(loop.connection, "close", lambda: None)
    return event


def is_alive():
    return Heartbeat.objects.alive("part").exists()


def test_a_job_goes_on_after_any_error_and_is_alive_only_once_it_has_worked(stopping):
    errors, alive, closed = [ValueError(), OperationalError(), MemoryError()], [], []

    def work():
        alive.append(is_alive())
        if errors:
            raise errors.pop()
        if len(alive) == 5:
            stopping.set()

    Job("job", work, 0, part="part", close=lambda: closed.append(True)).run()
    assert (alive, closed) == ([False, False, False, False, True], [True])


def test_a_job_that_is_stuck_in_a_round_falls_silent_until_it_makes_progress(monkeypatch):
    alive = []

    def work():
        checkpoint()
        set_clock(monkeypatch, seconds=150)
        alive.append(is_alive())
        checkpoint()
        alive.append(is_alive())

    Job("job", work, 0, part="part").run_round()
    assert alive == [False, True]


def test_a_clock_that_is_set_back_neither_stops_a_job_nor_keeps_a_dead_one_alive(
    monkeypatch, stopping
):
    alive = []

    def work():
        if len(alive) == 1:
            set_clock(monkeypatch, hours=-1)
        alive.append(is_alive())
        if len(alive) == 3:
            stopping.set()

    Job("job", work, 0.01, part="part").run()
    assert alive == [False, False, True]


def test_a_long_round_ends_at_its_next_checkpoint(stopping):
    steps = []

    def work():
        for step in range(5):
            checkpoint()
            steps.append(step)
            stopping.set()

    Job("job", work, 0).run()
    assert steps == [0]


def test_a_hang_ends_the_process_although_another_job_keeps_working():
    code = """
import django, threading; django.setup()
from django.conf import settings
from newsroom.jobs import loop
loop.HUNG_SECONDS, settings.LEASE_SECONDS = 0.2, 0
def work():
    while True:
        with loop.watchdog(): pass
threading.Thread(target=work).start()
with loop.watchdog(): threading.Event().wait()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr[:7]) == (1, b"Timeout")
