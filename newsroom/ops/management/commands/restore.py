from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.cli.base import HinomiCommand
from newsroom.ops.backups.archive import BackupError
from newsroom.ops.backups.restore import restore_backup
from newsroom.ops.stored_secrets import unreadable_secrets_notice


class Command(HinomiCommand):
    help = "Bring a backup back, into a desk that has no data yet."
    expected_errors = (BackupError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **options: Any) -> None:
        manifest = restore_backup(file)
        made_at = timezone.localtime(manifest.made_at)
        record(AuditAction.RESTORED, f"{file.absolute()} ({made_at:%Y-%m-%d %H:%M})")
        self.stdout.write(f"Restored the desk of {made_at:%Y-%m-%d %H:%M}: {manifest}")
        if notice := unreadable_secrets_notice():
            self.stdout.write(notice)
