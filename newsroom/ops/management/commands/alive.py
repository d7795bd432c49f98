import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from newsroom.cli.base import HinomiCommand
from newsroom.ops.health import part_states
from newsroom.ops.parts import LIGHT_PARTS


class Command(HinomiCommand):
    help = "A container's health check: fail unless this part is making progress on this host."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="any part but web, which has /healthz")

    def handle(self, *, name: str, **options: Any) -> None:
        host = socket.gethostname()
        alive = {each.part for each in part_states() if each.host == host and each.is_alive}
        for part in LIGHT_PARTS if name == "background" else [name]:
            if part not in alive:
                raise CommandError(f"{part} has not reported from {host} in the last minute.")
