"""Reading and loading whole tables on PostgreSQL."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from newsroom.ops.backups.archive import Row
from newsroom.ops.backups.schema import Table

_NO_TIMEOUTS = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
SNAPSHOT = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_NO_TIMEOUTS}"
# Each as Django writes it to SQLite. `COPY` reads those forms too, in Django's UTC session.
_EXPRESSIONS = {
    "": "{}",
    "BooleanField": "{}::int",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "DateTimeField": "replace(to_char({}, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')",
    "GenericIPAddressField": "host({})",
    "JSONField": "{}::text",
}
# How to remove each index, trigger and foreign key, and how to make it again.
_INDEXES_AND_TRIGGERS = """
    SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
    FROM pg_index WHERE indrelid = ANY(%(tables)s::regclass[]) AND NOT indisunique
    UNION ALL
    SELECT format('DROP TRIGGER %%I ON %%s', tgname, tgrelid::regclass), pg_get_triggerdef(oid)
    FROM pg_trigger WHERE tgrelid = ANY(%(tables)s::regclass[]) AND NOT tgisinternal
    UNION ALL
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I ', conrelid::regclass, conname)
            || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE conrelid = ANY(%(tables)s::regclass[]) AND contype = 'f'
"""


def read(table: Table) -> Iterator[Row]:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        yield from cursor.stream(table.select_sql(_EXPRESSIONS))


def last_id(table: Table) -> int | None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
            [table.quoted_name, table.serial],
        )
        return cursor.fetchone()[0]


@contextmanager
def exclusive_transaction() -> Iterator[None]:
    """One transaction, in which the schema may change too."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_NO_TIMEOUTS)
        # Locked before they are found empty, so that nothing can be written in between.
        for name in connection.introspection.django_table_names(only_existing=True):
            cursor.execute(f"LOCK {connection.ops.quote_name(name)}")
        yield


def drop_everything(tables: Collection[Table]) -> None:
    """Drop only Hinomi's tables and functions, whose names start with an app's name."""
    apps = list({table.name.partition("_")[0] for table in tables})
    with connection.cursor() as cursor:
        for name in ("django_migrations", *(table.quoted_name for table in tables)):
            cursor.execute(f"DROP TABLE IF EXISTS {name} CASCADE")
        cursor.execute(
            "SELECT oid::regprocedure::text FROM pg_proc "
            "WHERE split_part(proname, '_', 1) = ANY(%s) "
            "AND pronamespace = current_schema()::regnamespace",
            [apps],
        )
        for [function] in cursor.fetchall():
            cursor.execute(f"DROP FUNCTION IF EXISTS {function} CASCADE")


@contextmanager
def loading(tables: Collection[Table]) -> Iterator[None]:
    """Empties the tables, and drops indexes and triggers until the load is over."""
    names = [table.quoted_name for table in tables]
    with connection.cursor() as cursor:
        cursor.execute(_INDEXES_AND_TRIGGERS, {"tables": names})
        for removal, _ in (attached := cursor.fetchall()):
            cursor.execute(removal)
        cursor.execute(f"TRUNCATE {', '.join(names)}")
        yield
        for _, creation in attached:
            cursor.execute(creation)
        cursor.execute(f"ANALYZE {', '.join(names)}")


def load(table: Table, columns: list[str], rows: Iterable[Row]) -> None:
    statement = f"COPY {table.target_sql(columns)} FROM STDIN"
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as to,
    ):
        for row in rows:
            to.write_row(row)


def set_last_id(table: Table, id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
            [table.quoted_name, table.serial, id],
        )


def between_migrations() -> None:
    """A table cannot be altered while it has deferred constraint checks."""
    connection.check_constraints()
