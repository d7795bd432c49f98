import sys
from argparse import ArgumentParser
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.http import QueryDict

from newsroom.audit import log
from newsroom.audit.models import AuditAction
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.desk.filters import EVERYTHING, SelectionForm
from newsroom.exports.records import (
    FORMATS,
    INCIDENT_FORMATS,
    WITH_COPIES,
    Export,
    Record,
    export_chunks,
    incident_export,
    list_export,
    municipality_export,
    verdict_export,
)
from newsroom.stories.forms import EVERY_INCIDENT, DisasterFilterForm, IncidentFilterForm


class Command(HinomiCommand):
    help = "Write the desk's posts, verdicts, incidents or disasters' counts to a file."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="by default, standard output")
        parser.add_argument(
            "--format",
            choices=INCIDENT_FORMATS,
            help="by default the file's extension, or else jsonl",
        )
        parser.add_argument("--force", action="store_true", help="replace the file if it exists")
        parser.add_argument("--incidents", action="store_true", help="incidents instead of posts")
        parser.add_argument(
            "--municipalities", action="store_true", help="each disaster's counts by municipality"
        )
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--verdicts", action="store_true", help="all verdicts, with their posts")
        which.add_argument(
            "--filter",
            default="",
            help="as in a list's address, such as 'leads=on&hours=24'; by default, every post",
        )

    def handle(self, *, file: Path | None, format: str | None, **options: Any) -> None:
        format = format or (file and file.suffix[1:].lower()) or "jsonl"
        formats = INCIDENT_FORMATS if options["incidents"] else FORMATS
        if format not in formats:
            raise CommandError(f"Cannot write .{format}. Use {', '.join(formats)}.")
        if file and file.exists() and not (options["force"] and file.is_file()):
            raise CommandError(f"{file} exists. Choose another name, or pass --force.")
        if not file and format == "xlsx" and sys.stdout.isatty():
            raise CommandError("Name a file for the workbook.")
        what, *others = [name for name in _EXPORTS if options.get(name)] or ["posts"]
        if others:
            raise CommandError(f"Export --{what} and --{others[0]} one at a time.")
        try:
            export = _EXPORTS[what](options["filter"])
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        log.record(
            AuditAction.EXPORTED, f"{what}.{format} {options['filter']} → {file or 'stdout'}"
        )
        with Progress("Exporting") as progress:
            counted = replace(export, records=_counted(export.records, progress))
            chunks = export_chunks(counted, format)
            if file:
                _write_atomically(file, chunks)
            else:
                sys.stdout.buffer.writelines(chunks)
                sys.stdout.buffer.flush()


def _posts(filter: str) -> Export:
    filters = _parse_filter(filter, [*SelectionForm.base_fields, WITH_COPIES])
    form = SelectionForm(filters, replace(EVERYTHING, with_muted=True))
    return list_export(form.selection(), filters)


def _incidents(filter: str) -> Export:
    form = IncidentFilterForm(_parse_filter(filter, IncidentFilterForm.base_fields), EVERY_INCIDENT)
    return incident_export(form.selection().incidents())


def _municipalities(filter: str) -> Export:
    form = DisasterFilterForm(_parse_filter(filter, DisasterFilterForm.base_fields))
    return municipality_export(form.chosen())


_EXPORTS: dict[str, Callable[[str], Export]] = {
    "posts": _posts,
    "verdicts": lambda _: verdict_export(),
    "incidents": _incidents,
    "municipalities": _municipalities,
}


def _parse_filter(filter: str, names: Collection[str]) -> QueryDict:
    given = QueryDict(filter.removeprefix("?"))
    if unknown := given.keys() - set(names):
        raise CommandError(f"No filter is called {min(unknown)!r}. Use {', '.join(names)}.")
    return given


def _counted(records: Iterator[Record], progress: Progress) -> Iterator[Record]:
    count = 0
    for count, record in enumerate(records, 1):
        if not count % 1_000:
            progress.update("Exporting", count)
        yield record
    progress.note(f"{count:,} exported")


def _write_atomically(file: Path, chunks: Iterator[bytes]) -> None:
    """An export that is cut short leaves no file that looks complete."""
    file.parent.stat()  # the error then names the folder, not a temporary file
    with NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete=False) as partial:
        try:
            partial.writelines(chunks)
            partial.close()
            Path(partial.name).replace(file)
        finally:
            Path(partial.name).unlink(missing_ok=True)
