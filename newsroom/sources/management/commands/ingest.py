import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.posts.incoming import MAX_NAME_LENGTH
from newsroom.posts.storing import storable
from newsroom.sources.files import Layout
from newsroom.sources.files.formats import errors_prefixed_with, open_posts
from newsroom.sources.importing import (
    EFFECTS,
    OUTCOMES,
    Imported,
    RowOutcome,
    batches,
    import_batch,
)
from newsroom.sources.labels import Labels
from newsroom.sources.management.file_options import (
    FILE_HELP,
    add_layout_arguments,
    layout_from,
    suggesting_options,
)
from newsroom.sources.models import Upload
from newsroom.sources.uploads.history import record_batch


class Command(HinomiCommand):
    help = "Store the posts in one or more files, for the desk's workers to score."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=FILE_HELP)
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")
        parser.add_argument("--duplicates", action="store_true", help="name each duplicate's row")
        parser.add_argument(
            "--verdicts",
            choices=[Labels.VERDICTS.value, Labels.LEADS.value],
            default=Labels.IGNORED,
            help='each "label" becomes a verdict; with leads, a post without one is a lead',
        )
        add_layout_arguments(parser)

    def handle(self, *, files: list[Path], duplicates: bool, **options: Any) -> None:
        for file in files:
            file.stat()  # a mistyped name stops the command before anything is stored
        tally: Counter[str] = Counter()
        with Progress("Reading") as progress, suggesting_options():
            for file in files:
                for batch in _import(file, layout_from(options), options["verdicts"]):
                    tally.update(batch.counts)
                    for remark in batch.remarks:
                        if duplicates or remark.finding != RowOutcome.DUPLICATE:
                            progress.note(f"{file}: {remark.where}: {remark.cause}")
                    progress.advance(sum(batch.counts[name] for name in OUTCOMES))
            for name in filter(tally.get, EFFECTS):
                progress.note(f"Stored posts that their authors {name}: {tally[name]:,}")
        counts = {name: tally[name] for name in OUTCOMES}
        counts = {"read": sum(counts.values()), **counts}
        if options["verdicts"]:
            counts["verdicts"] = tally["verdicts"]
        summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        self.stdout.write(json.dumps(counts) if options["json"] else summary)
        if counts["rejected"] and counts["rejected"] == counts["read"]:
            raise CommandError("No line could be read.")


def _import(path: Path, layout: Layout, labels: str) -> Iterator[Imported]:
    with (
        path.open("rb") as file,
        errors_prefixed_with(path),
        open_posts(file, layout, labels=bool(labels)) as opened,
    ):
        # On the Files page too, where it can be undone. The importer leaves a stopped one alone.
        name, size = storable(path.name)[:MAX_NAME_LENGTH], max(path.stat().st_size, 1)
        upload = Upload.objects.create(
            name=name, size=size, labels=labels, stage=Upload.Stage.STOPPED
        )
        for batch in batches(opened.entries):
            imported = import_batch(batch, path.name, labels)
            listed = [each for each in imported.remarks if each.finding != RowOutcome.DUPLICATE]
            record_batch(upload, replace(imported, remarks=listed))
            yield imported
        Upload.objects.filter(pk=upload.pk, stage=upload.stage).update(stage=Upload.Stage.DONE)
