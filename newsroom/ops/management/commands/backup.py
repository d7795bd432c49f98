import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import DatabaseError

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.cli.base import HinomiCommand
from newsroom.ops.backups.archive import BackupError
from newsroom.ops.backups.create import make_backup
from newsroom.ops.stored_secrets import key_location


class Command(HinomiCommand):
    help = "Copy the whole desk, models included, to one file. The desk may be running."
    expected_errors = (BackupError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="replaces an earlier backup")

    def handle(self, *, file: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft is left
        self.stdout.write(f"Backed up to {file}: {make_backup(file)}")
        self.stderr.write(
            f"The key to the desk's tokens, alert addresses and second factors is in "
            f"{key_location()}, and in no backup. Keep a copy of it, apart from the backups.",
            style_func=str,
        )
        try:
            record(AuditAction.BACKED_UP, file.absolute())
        except DatabaseError as error:  # a desk that is full, or not yet upgraded, needs it most
            self.stderr.write(f"The backup is whole, but is not in the audit log: {error}")
