"""Reading and loading whole tables on SQLite."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection, transaction

from newsroom.ops.backups.archive import BackupError, Row
from newsroom.ops.backups.schema import Table

# Django's own transactions would take the write lock, and keep the desk waiting.
SNAPSHOT = "BEGIN DEFERRED"
# An expression has no declared type, so Python leaves times and booleans as they are stored.
_EXPRESSIONS = {"": "+{}"}


def read(table: Table) -> Iterator[Row]:
    with connection.cursor() as cursor:
        yield from cursor.execute(table.select_sql(_EXPRESSIONS))


def last_id(table: Table) -> int | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table.name])
        return cursor.fetchone()[0]


@contextmanager
def exclusive_transaction() -> Iterator[None]:
    """One transaction, in which the schema may change too."""
    with connection.cursor() as cursor:
        try:
            # A write-ahead log would hold a second copy of everything. Leaving it needs every
            # other connection gone, and the next one returns to it.
            cursor.execute("PRAGMA journal_mode=DELETE")
        except OperationalError as error:
            raise BackupError("This desk is running. Stop it, then restore.") from error
    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
    finally:
        connection.close()


def drop_everything(tables: Collection[Table]) -> None:
    with connection.cursor() as cursor:
        # Virtual tables first, since dropping one drops its shadow tables.
        cursor.execute(
            "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view') "
            "AND name NOT LIKE 'sqlite%' ORDER BY rootpage"
        )
        for kind, name in cursor.fetchall():
            cursor.execute(f"DROP {kind} IF EXISTS {connection.ops.quote_name(name)}")


@contextmanager
def loading(tables: Collection[Table]) -> Iterator[None]:
    """Empties the tables, and drops indexes and triggers until the load is over."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT type, name, sql FROM sqlite_master "
            "WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"
        )
        for kind, name, _ in (attached := cursor.fetchall()):
            cursor.execute(f"DROP {kind} {connection.ops.quote_name(name)}")
        for table in tables:
            cursor.execute(f"DELETE FROM {table.quoted_name}")
        yield
        for *_, creation in attached:
            cursor.execute(creation)
    connection.check_constraints()


def load(table: Table, columns: list[str], rows: Iterable[Row]) -> None:
    statement = f"INSERT INTO {table.target_sql(columns)} VALUES ({', '.join('?' * len(columns))})"
    # Django's own `executemany` keeps every row in memory until the last.
    with connection.wrap_database_errors:
        connection.connection.executemany(statement, rows)


def set_last_id(table: Table, id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table.name, id])


def between_migrations() -> None:
    """Nothing is left to do: each migration has checked its references."""
