from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from newsroom.cli.base import HinomiCommand
from newsroom.places.loading import PlaceFileError, load_files, load_from_publishers


class Command(HinomiCommand):
    help = "Load the full municipality and station files, from their publishers or from copies."
    needs_database = True
    expected_errors = (PlaceFileError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a copy of either")

    def handle(self, *, files: list[Path], **_: Any) -> None:
        with ExitStack() as stack:
            copies = [(path.name, stack.enter_context(path.open("rb"))) for path in files]
            for loaded in load_files(copies) if copies else load_from_publishers():
                self.stdout.write(f"{loaded.count:,} {loaded.kind}")
