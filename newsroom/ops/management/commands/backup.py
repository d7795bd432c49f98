import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from newsroom.config.commands import HinomiCommand
from newsroom.ops.backups.archive import BackupError
from newsroom.ops.backups.making import make_backup


class Command(HinomiCommand):
    help = "Copy the whole desk, models included, to one file. The desk may be running."
    expected_errors = (BackupError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="replaces an earlier backup")

    def handle(self, *, file: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft is left
        self.stdout.write(f"Backed up to {file}: {make_backup(file)}")
