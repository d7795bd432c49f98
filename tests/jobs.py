"""Stand-ins for what a running desk's jobs leave in the database."""

import itertools
from datetime import timedelta

from django.utils import timezone

from newsroom.jobs.models import Heartbeat

_pids = itertools.count(1)


def heartbeat(part, minutes_ago=0, *, host="a", job="", pid=None, stopped=False):
    return Heartbeat.objects.create(
        job=job or part,
        part=part,
        host=host,
        pid=pid or next(_pids),
        seen_at=timezone.now() - timedelta(minutes=minutes_ago),
        stopped=stopped,
        free_bytes=5,
    )


def set_clock(monkeypatch, **step):
    """Steps the time that Hinomi stores and compares."""
    before = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**step))
