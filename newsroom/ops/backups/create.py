"""Backing up a consistent snapshot of a desk while it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from newsroom.cli.progress import Progress
from newsroom.config.checks import require_database
from newsroom.db.migrate import unknown_migrations
from newsroom.ops.backups.archive import BackupError, Manifest, TableInfo, writing
from newsroom.ops.backups.databases import current_database, with_progress
from newsroom.ops.backups.schema import EXCLUDED_TABLES, tables_after


def make_backup(path: Path) -> Manifest:
    """Migrates nothing, so that a new release can copy a desk before it is upgraded."""
    require_database()
    database = current_database()
    with writing(path) as archive, _snapshot(), Progress("Copying rows") as progress:
        loader = MigrationLoader(connection)
        applied = sorted(loader.applied_migrations)
        if unknown_migrations(loader, applied):
            raise BackupError("This desk belongs to a newer Hinomi. Back it up with that one.")
        if "versions_version" not in (tables := tables_after(loader, applied)):
            raise BackupError("There is no desk to copy. Check HINOMI_HOME and DATABASE_URL.")
        manifest = Manifest(made_at=timezone.now(), migrations=applied, tables={})
        for name in sorted(tables.keys() - EXCLUDED_TABLES):
            table = tables[name]
            manifest.tables[name] = TableInfo(
                columns=list(table.field_types),
                rows=archive.write_rows(name, with_progress(database.read(table), progress)),
                last_id=database.last_id(table) if table.serial else None,
            )
        archive.write_manifest(manifest)
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    try:
        with connection.cursor() as cursor:
            cursor.execute(current_database().SNAPSHOT)
        yield
    finally:
        connection.close()
