"""Getting the database ready, and writing many rows quickly."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from filelock import FileLock


def ensure_database() -> None:
    """Create or migrate the database. Commands that start together take turns."""
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def insert_new(model: type[Model], rows: Sequence[dict[str, Any]]) -> int:
    """Insert rows that share their keys, skip those that exist, and count the rest.

    `bulk_create` is several times slower and cannot count. Fields left out get their defaults.
    """
    if not rows:
        return 0
    defaults = {
        field.name: field.get_default()
        for field in model._meta.fields
        if not field.primary_key and field.name not in rows[0]
    }
    names = [*rows[0], *defaults]
    [constants] = _prepared(model, [defaults])
    return _execute_many(
        f"INSERT INTO {model._meta.db_table} ({', '.join(_columns(model, names))}) "
        f"VALUES ({', '.join(['%s'] * len(names))}) ON CONFLICT DO NOTHING",
        [values + constants for values in _prepared(model, rows)],
    )


def update_rows(model: type[Model], rows: Sequence[dict[str, Any]]) -> int:
    """Set fields on the rows named by each `id`, some fifty times faster than `bulk_update`."""
    if not rows:
        return 0
    names = [name for name in rows[0] if name != "id"]
    assignments = ", ".join(f"{column} = %s" for column in _columns(model, names))
    return _execute_many(
        f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s",
        _prepared(model, rows, [*names, "id"]),
    )


def _fields(model: type[Model], names: Iterable[str]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


def _columns(model: type[Model], names: Iterable[str]) -> list[str]:
    return [connection.ops.quote_name(field.column) for field in _fields(model, names)]


def _prepared(
    model: type[Model], rows: Sequence[dict[str, Any]], names: Sequence[str] = ()
) -> list[list[Any]]:
    names = names or list(rows[0])
    fields = list(zip(names, _fields(model, names), strict=True))
    database = connections["default"]  # `connection` is a proxy, and slow in a loop
    return [[field.get_db_prep_save(row[name], database) for name, field in fields] for row in rows]


def _execute_many(sql: str, rows: list[list[Any]]) -> int:
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)
        return cursor.rowcount
