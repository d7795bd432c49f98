from collections.abc import Iterable, Iterator
from types import ModuleType

from django.db import connection

from newsroom.cli.progress import Progress
from newsroom.ops.backups import postgresql, sqlite
from newsroom.ops.backups.archive import Row

ROWS_A_STEP = 10_000


def current_database() -> ModuleType:
    return postgresql if connection.vendor == "postgresql" else sqlite


def counted(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    count = 0
    for count, row in enumerate(rows, 1):
        yield row
        if not count % ROWS_A_STEP:
            progress.advance(ROWS_A_STEP)
    progress.advance(count % ROWS_A_STEP)
