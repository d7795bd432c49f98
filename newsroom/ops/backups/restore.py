"""Restoring a backup: its own release's tables, then its rows, then the later migrations.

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
from newsroom.ops.backups.archive import (
    Archive,
    BackupError,
    Manifest,
    damaged,
    newer_release,
    reading,
)
from newsroom.ops.backups.databases import current_database, with_progress
from newsroom.ops.backups.schema import EXCLUDED_TABLES, Migration, Table, tables_after, tables_of
from newsroom.posts.models import Post
from newsroom.posts.search import index_posts

INDEX_BATCH_SIZE = 10_000
# A desk with no rows in these is unused: any other row needs a user or came with a migration.
USER_DATA_TABLES = {
    "posts_post": "posts",
    "accounts_user": "users",
    "sources_source": "sources",
    "rules_change": "changed rules",
    "versions_version": "models",
    "places_placefile": "place files",
}
# Merely listing the versions stores the starter.
USER_DATA_CONDITIONS = {"versions_version": "WHERE origin <> 'starter'"}


def restore_backup(path: Path) -> Manifest:
    require_database()
    database = current_database()
    with reading(path) as (archive, manifest), migration_lock():
        if unknown_migrations(MigrationLoader(None), manifest.migrations):
            raise newer_release(path)
        _require_unused()  # first, since this error is more useful than "the desk is running"
        with database.exclusive_transaction(), Progress("Making tables") as progress:
            _require_unused()
            database.drop_everything(_present_tables())
            tables = tables_of(_migrate(manifest.migrations))
            if not _columns_match(manifest, tables):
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
        for table in filter(present.__contains__, USER_DATA_TABLES):
            cursor.execute(f"SELECT 1 FROM {table} {USER_DATA_CONDITIONS.get(table, '')} LIMIT 1")
            if cursor.fetchone():
                raise BackupError(
                    f"This desk already has {USER_DATA_TABLES[table]}, and nothing is overwritten. "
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


def _columns_match(manifest: Manifest, tables: dict[str, Table]) -> bool:
    copied = {name: {*contents.columns} for name, contents in manifest.tables.items()}
    expected = tables.keys() - (EXCLUDED_TABLES - {*copied})
    return copied == {name: {*tables[name].field_types} for name in expected}


def _load(
    archive: Archive, manifest: Manifest, tables: dict[str, Table], progress: Progress
) -> None:
    database = current_database()
    progress.update("Restoring rows", 0, sum(each.rows for each in manifest.tables.values()))
    with database.loading(tables.values()):
        for name, contents in manifest.tables.items():
            table = tables[name]
            field_types = [table.field_types[column] for column in contents.columns]
            binary = [at for at, kind in enumerate(field_types) if kind == "BinaryField"]
            database.load(
                table, contents.columns, with_progress(archive.rows(name, binary), progress)
            )
            if contents.last_id:
                database.set_last_id(table, contents.last_id)


def _index(progress: Progress) -> None:
    ids = Post.objects.order_by("id").values_list("id", flat=True)
    progress.update("Indexing for search", 0, ids.count())
    last = 0
    while batch := list(ids.filter(id__gt=last)[:INDEX_BATCH_SIZE]):
        index_posts(Post.objects.filter(id__range=(batch[0], last := batch[-1])))
        progress.advance(len(batch))
