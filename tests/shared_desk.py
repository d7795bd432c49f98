"""One running desk for many test modules, since starting one costs more than most of them do."""

import sqlite3
from contextlib import closing

from tests.running_desk import PATIENCE, RunningDesk
from tests.servers import on_servers

USERS = {"editor": "EDITOR", "colleague": "EDITOR", "team_lead": "TEAM_LEAD", "admin": "ADMIN"}


class SharedDesk:
    def __init__(self, new_folder, **environment):
        self._new_desk = lambda: RunningDesk(new_folder(), **environment).migrated()
        self._desk = self._as_new = None

    def as_new(self):
        """Running, with the users and nothing else that an earlier module left."""
        if self._as_new:
            self._empty()
            if self._desk.process.poll() is not None:
                self._desk.start()
            return self._desk
        self.stop()
        self._desk = self._new_desk()
        self._desk.start()
        self._desk.add_users(**USERS)
        if not on_servers():  # PostgreSQL cannot swap a database under its clients
            self._as_new = sqlite3.connect(":memory:")
            with self._database() as database:
                database.backup(self._as_new)
        return self._desk

    def stop(self):
        if self._desk:
            self._desk.stop()

    def _empty(self):
        # The processes keep the rules by their revision, so no number may come round again.
        [(revision,)] = self._desk.sql("SELECT number FROM rules_revision")
        # Heartbeats are written only now and then, and old ones would raise the banner.
        heartbeats = self._desk.sql("SELECT * FROM jobs_heartbeat")
        with self._as_new:
            self._as_new.execute("DELETE FROM jobs_heartbeat")
            for row in heartbeats:
                marks = ", ".join("?" * len(row))
                self._as_new.execute(f"INSERT INTO jobs_heartbeat VALUES ({marks})", row)
            self._as_new.execute("UPDATE rules_revision SET number = ?", [revision + 1])
        with self._database() as database:
            self._as_new.backup(database)

    def _database(self):
        return closing(sqlite3.connect(self._desk.home / "hinomi.sqlite3", timeout=PATIENCE))
