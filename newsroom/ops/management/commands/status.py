"""How the desk is doing."""

import json
from argparse import ArgumentParser
from dataclasses import asdict, dataclass
from typing import Any

from classifier.card import ModelError
from newsroom.cli.base import HinomiCommand
from newsroom.incidents.models import Incident
from newsroom.jobs.models import Heartbeat
from newsroom.posts.models import Annotation, Post
from newsroom.versions.active import active_model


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


@dataclass(frozen=True, slots=True)
class DeskStatus:
    posts: int
    unscored: int
    set_aside: int
    annotations: int
    incidents: int
    model: str
    workers: int


def current_status() -> DeskStatus:
    return DeskStatus(
        posts=Post.objects.count(),
        # Each half has a partial index.
        unscored=sum(
            Post.objects.unscored().filter(lane__isnull=out).count() for out in (False, True)
        ),
        set_aside=Post.objects.set_aside().count(),
        annotations=Annotation.objects.count(),
        incidents=Incident.objects.listed().count(),
        model=active_model().name,
        workers=Heartbeat.objects.alive("scoring").count(),
    )
