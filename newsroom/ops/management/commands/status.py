import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from classifier.card import ModelError
from newsroom.cli.base import HinomiCommand
from newsroom.ops.status import current_status


class Command(HinomiCommand):
    help = "Count the desk's posts and verdicts, and name its model."
    needs_database = True
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, **options: Any) -> None:
        status = asdict(current_status())
        if options["json"]:
            self.stdout.write(json.dumps(status, ensure_ascii=False))
            return
        for name, value in status.items():
            shown = f"{value:,}" if isinstance(value, int) else value
            self.stdout.write(f"{name.replace('_', ' '):<12} {shown}")
