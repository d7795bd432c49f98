"""Django's SQLite backend, except that a waiting writer gets the lock as soon as it is free.

SQLite has no queue of writers. Each tries again at ever longer intervals, up to 100 ms, and so
misses the short gaps that a busy desk leaves. Here it starts over while the intervals are short.
Only `execute` waits, so `executemany` belongs inside a transaction.
"""

import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base

LOCK_TIMEOUT_SECONDS = 30
ATTEMPT_MILLISECONDS = 3
# Not SQLITE_BUSY_SNAPSHOT, which waiting cannot mend.
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


class _Cursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        # A change of journal mode needs the other connections closed, which may never happen.
        deadline = time.monotonic() + (0 if query.startswith("PRAGMA") else LOCK_TIMEOUT_SECONDS)
        while True:
            try:
                return super().execute(query, params)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _BUSY or time.monotonic() >= deadline:
                    raise
            time.sleep(0.001)  # SQLite itself does not wait while this connection is reading


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params | {"timeout": LOCK_TIMEOUT_SECONDS})
        connection.execute(f"PRAGMA busy_timeout={ATTEMPT_MILLISECONDS}")
        return connection

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)
