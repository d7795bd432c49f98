from typing import Any

from classifier.card import ModelError
from newsroom.cli.base import HinomiCommand
from newsroom.ops.retention import prune


class Command(HinomiCommand):
    help = "Remove old ordinary posts now, as a running desk does every quarter of an hour."
    needs_database = True
    expected_errors = (ModelError,)

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"{prune():,} posts removed")
