"""Choosing the module for the database in use, and counting the rows that it copies."""

from collections.abc import Iterable, Iterator
from types import ModuleType

from django.db import connection

from newsroom.cli.progress import Progress
from newsroom.ops.backups import postgresql, sqlite
from newsroom.ops.backups.archive import Row

PROGRESS_STEP = 10_000


def current_database() -> ModuleType:
    return postgresql if connection.vendor == "postgresql" else sqlite


def with_progress(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    count = 0
    for count, row in enumerate(rows, 1):
        yield row
        if not count % PROGRESS_STEP:
            progress.advance(PROGRESS_STEP)
    progress.advance(count % PROGRESS_STEP)
