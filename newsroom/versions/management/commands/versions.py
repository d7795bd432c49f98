from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from classifier.card import ModelError
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.cli.base import HinomiCommand
from newsroom.versions.activation import current_activation, promote, roll_back
from newsroom.versions.models import Version
from newsroom.versions.storage import starter_version, store_version, verify_version, write_folder


class Command(HinomiCommand):
    help = "List the desk's model versions, or add, export, promote or roll back one."
    needs_database = True
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_mutually_exclusive_group().add_argument
        add("--add", type=Path, metavar="DIR", help="store a model folder, as `train` makes it")
        add("--export", nargs=2, metavar=("NAME", "DIR"), help="write a version to a new folder")
        add("--promote", metavar="NAME", help="make a version the active one")
        add("--roll-back", action="store_true", help="undo the last promotion")

    def handle(self, *, add: Path | None, export: list[str] | None, **options: Any) -> None:
        starter_version()
        if add:
            from classifier.model import Model

            Model.load(add)
            self.stdout.write(f"Stored it as {store_version(add, Version.Origin.ADDED)}.")
        elif export:
            from classifier.model import require_free

            version, folder = _named(export[0]), Path(export[1])
            require_free(folder)
            verify_version(version)
            record(AuditAction.EXPORTED, f"model {version.name} → {folder}")
            write_folder(version, folder)
        else:
            if options["promote"]:
                promote(_named(options["promote"]))
            elif options["roll_back"]:
                roll_back()
            active = current_activation().version
            for version in Version.objects.defer("learnt").order_by("id"):
                mark = "*" if version == active else " "
                self.stdout.write(f"{mark} {version.name} ({version.origin})")


def _named(name: str) -> Version:
    if not (version := Version.objects.filter(name=name).first()):
        raise CommandError(f"There is no version {name!r}. `hinomi versions` lists them.")
    return version
