from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from newsroom.cli.base import HinomiCommand
from newsroom.official.events import store
from newsroom.official.parsing import MAX_BYTES, UnreadableXml, parse_bulletin, read_file_name


class Command(HinomiCommand):
    help = "Load JMA bulletins from files, to replay a past day. They alert nobody."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="as JMA named it")

    def handle(self, *, files: list[Path], **_: Any) -> None:
        outcomes = Counter(map(_load, files))
        self.stdout.write(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))


def _load(path: Path) -> str:
    with path.open("rb") as file:
        xml = file.read(MAX_BYTES + 1)
    if not (name := read_file_name(path.name)):
        return "named with no code that Hinomi reads"
    try:
        parsed = parse_bulletin(name, xml)
    except UnreadableXml as error:
        raise CommandError(f"{path}: {error}") from None
    if not parsed:
        return "left out as a drill or test"
    return "stored" if store(parsed, live=False) else "known already"
