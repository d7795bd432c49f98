"""Bringing a desk back: its own release's tables, then its rows, then the later migrations.

All of it is one transaction, so a restore that fails or is killed changes nothing.
"""

from collections.abc import Collection
from pathlib import Path

from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState

from newsroom.alerts.outbox import withdraw_unsent
from newsroom.cli.progress import Progress
from newsroom.config.checks import require_database
from newsroom.db.migrate import migration_lock, unknown_migrations
from newsroom.ops.backups.archive import Archive, BackupError, Manifest, damaged, reading
from newsroom.ops.backups.databases import counted, current_database
from newsroom.ops.backups.schema import (
    LEFT_OUT,
    Migration,
    Table,
    tables_after,
    tables_of,
)
from newsroom.posts.models import Post
from newsroom.posts.search import index_posts

INDEXED_AT_A_TIME = 10_000
# Whatever else a desk holds, it was given by one of its users or came with a migration.
SIGNS_OF_USE = {
    "posts_post": "posts",
    "accounts_user": "users",
    "sources_source": "sources",
    "rules_change": "changed rules",
    "versions_version": "models",
    "places_placefile": "place files",
}


def restore_backup(path: Path) -> Manifest:
    require_database()
    database = current_database()
    with reading(path) as (archive, manifest), migration_lock():
        if unknown_migrations(MigrationLoader(None), manifest.migrations):
            raise BackupError(f"{path} was made by a newer Hinomi. Upgrade, then restore it.")
        _require_unused()  # the better answer, should the desk also be running
        with database.alone(), Progress("Making tables") as progress:
            _require_unused()
            database.drop_everything(_present_tables())
            tables = tables_of(_migrate(manifest.migrations))
            if not _fits(manifest, tables):
                raise damaged(path)
            _load(archive, manifest, tables, progress)
            progress.update("Upgrading", 0)
            emit_post_migrate_signal(0, False, connection.alias, apps=_migrate().apps)
            _index(progress)
            withdraw_unsent()
    return manifest


def _require_unused() -> None:
    with connection.cursor() as cursor:
        present = connection.introspection.table_names(cursor)
        for table in filter(present.__contains__, SIGNS_OF_USE):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise BackupError(
                    f"This desk already has {SIGNS_OF_USE[table]}, and nothing is overwritten. "
                    "Restore into a new HINOMI_HOME, or an empty database in DATABASE_URL."
                )


def _present_tables() -> Collection[Table]:
    loader = MigrationLoader(connection)
    if unknown_migrations(loader, loader.applied_migrations):
        raise BackupError(
            "This database belongs to a newer Hinomi or another program. Restore into an empty one."
        )
    return tables_after(loader, loader.applied_migrations).values()


def _migrate(migrations: Collection[Migration] | None = None) -> ProjectState:
    """Apply these, or else all that are left."""
    executor = MigrationExecutor(connection, lambda *_: current_database().between_migrations())
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if migrations is not None:
        plan = [step for step in plan if (step[0].app_label, step[0].name) in migrations]
    state = executor.migrate([], plan)
    state.clear_delayed_apps_cache()
    return state


def _fits(manifest: Manifest, tables: dict[str, Table]) -> bool:
    copied = {name: {*contents.columns} for name, contents in manifest.tables.items()}
    return copied == {
        name: {*tables[name].kinds} for name in tables.keys() - (LEFT_OUT - {*copied})
    }


def _load(
    archive: Archive, manifest: Manifest, tables: dict[str, Table], progress: Progress
) -> None:
    database = current_database()
    progress.update("Restoring rows", 0, sum(each.rows for each in manifest.tables.values()))
    with database.loading(tables.values()):
        for name, contents in manifest.tables.items():
            table = tables[name]
            kinds = [table.kinds[column] for column in contents.columns]
            binary = [at for at, kind in enumerate(kinds) if kind == "BinaryField"]
            database.load(table, contents.columns, counted(archive.rows(name, binary), progress))
            if contents.last_id:
                database.set_last_id(table, contents.last_id)


def _index(progress: Progress) -> None:
    ids = Post.objects.order_by("id").values_list("id", flat=True)
    progress.update("Indexing for search", 0, ids.count())
    last = 0
    while batch := list(ids.filter(id__gt=last)[:INDEXED_AT_A_TIME]):
        index_posts(Post.objects.filter(id__range=(batch[0], last := batch[-1])))
        progress.advance(len(batch))
