import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from newsroom.config.commands import HinomiCommand
from newsroom.config.progress import Progress
from newsroom.sources.importing import Tally, import_file


class Command(HinomiCommand):
    help = "Store the posts in one or more files, for the desk's workers to score."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="JSON Lines, gzipped or not"
        )
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")

    def handle(self, *, files: list[Path], **options: Any) -> None:
        for file in files:
            file.stat()  # a mistyped name stops the command before anything is stored
        tally = Tally()
        with Progress("Reading") as progress:
            for file in files:
                import_file(
                    file,
                    tally,
                    on_problem=progress.note,
                    on_batch=lambda: progress.update("Reading", tally.read),
                )
        counts = {"read": tally.read, **asdict(tally)}
        in_words = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        self.stdout.write(json.dumps(counts) if options["json"] else in_words)
        if tally.rejected and tally.rejected == tally.read:
            raise CommandError("No line could be read.")
