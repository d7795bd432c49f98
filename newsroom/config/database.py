"""Getting the database ready, and writing many rows quickly."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.dispatch import receiver
from filelock import FileLock

from newsroom.config.bulk import write_rows
from newsroom.config.checks import require_database

LOCK = int.from_bytes(b"hinomi")


@receiver(connection_created)
def _expect_short_queries(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """PostgreSQL would spend over a minute compiling a search of many words, and longer starting
    helper processes for a list than reading it."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")


def ensure_database() -> None:
    """Create or migrate the database. Commands that start together take turns."""
    require_database()
    with migration_lock():
        executor = MigrationExecutor(connection)
        if unknown_migrations(executor.loader, executor.loader.applied_migrations):
            raise ImproperlyConfigured(
                "This database belongs to a newer Hinomi. Upgrade, or restore an older backup."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def unknown_migrations(loader: MigrationLoader, migrations: Iterable[tuple[str, str]]) -> bool:
    """Whether a newer release has been at work."""
    known = loader.disk_migrations
    replaced = {old for each in known.values() for old in each.replaces}
    return bool({*migrations} - {*known} - replaced)


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    # Hosts share no disk. The lock ends with this connection, however the process ends.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        # Polled, since building an index concurrently would wait for a blocked statement.
        while cursor.execute("SELECT 1 WHERE pg_try_advisory_lock(%s)", [LOCK]).rowcount == 0:
            time.sleep(0.2)
        yield


def insert_new(model: type[Model], rows: Sequence[dict[str, Any]], **shared: Any) -> int:
    """Insert rows that share their keys, skip those that exist, and count the rest.

    `bulk_create` is several times slower and cannot count. `shared` holds values that are the same
    in every row, and fields left out get their defaults.
    """
    if not rows:
        return 0
    defaults = {
        field.name: field.get_default()
        for field in model._meta.fields
        if not field.primary_key and field.name not in rows[0]
    }

    def statement(values: dict[str, str], source: str) -> str:
        return (
            f"INSERT INTO {model._meta.db_table} ({', '.join(values)}) "
            # Without a WHERE, SQLite would take the ON for that of a join.
            f"SELECT {', '.join(values.values())} FROM {source} WHERE true ON CONFLICT DO NOTHING"
        )

    return write_rows(model, rows, defaults | shared, statement)


def update_rows(model: type[Model], rows: Sequence[dict[str, Any]], **shared: Any) -> int:
    """Set fields on the rows named by each `id`, some hundred times faster than `bulk_update`."""
    table = model._meta.db_table

    def statement(values: dict[str, str], source: str) -> str:
        assignments = {column: f"{column} = {value}" for column, value in values.items()}
        same_id = assignments.pop('"id"')
        return f"UPDATE {table} SET {', '.join(assignments.values())} FROM {source} WHERE {same_id}"

    return write_rows(model, rows, shared, statement) if rows else 0
