import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from newsroom.db.sqlite import base


@pytest.fixture
def locked(tmp_path, django_db_blocker):
    """Our cursor, and another connection that holds the write lock."""
    file = tmp_path / "locked.sqlite3"
    ours = ConnectionHandler({"default": {"ENGINE": "newsroom.db.sqlite", "NAME": file}})["default"]
    other = sqlite3.connect(file, check_same_thread=False)
    other.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); BEGIN IMMEDIATE")
    with django_db_blocker.unblock(), closing(ours), closing(other), ours.cursor() as cursor:
        yield cursor, other


def test_a_writer_waits_through_many_attempts_and_writes_once(locked):
    cursor, other = locked
    (release := threading.Timer(50 * base.ATTEMPT_MILLISECONDS / 1000, other.commit)).start()
    cursor.execute("INSERT INTO t VALUES (%s)", [1])
    release.join()
    assert cursor.execute("SELECT n FROM t").fetchall() == [(1,)]


def test_it_gives_up_in_the_end(locked, monkeypatch):
    monkeypatch.setattr(base, "LOCK_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(OperationalError, match="database is locked"):
        locked[0].execute("BEGIN IMMEDIATE")
