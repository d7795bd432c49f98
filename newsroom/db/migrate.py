"""Creating and migrating the database when a command starts."""

import gc
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from newsroom.config.checks import require_database

LOCK = int.from_bytes(b"hinomi")


def ensure_database() -> None:
    """Create or migrate the database. A lock serialises commands that start together."""
    require_database()
    with migration_lock():
        executor = MigrationExecutor(connection)
        if unknown_migrations(executor.loader, executor.loader.applied_migrations):
            raise ImproperlyConfigured(
                "This database belongs to a newer Hinomi. Upgrade, or restore an older backup."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            gc.collect()  # each migration leaves its own copies of the models


def unknown_migrations(loader: MigrationLoader, migrations: Iterable[tuple[str, str]]) -> bool:
    """Whether any of them is from a newer release."""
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
