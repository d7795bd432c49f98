import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from newsroom.cli.base import HinomiCommand
from newsroom.ops.models import Pulse
from newsroom.scoring.models import SILENT_AFTER


class Command(HinomiCommand):
    help = "A container's health check: fail unless this part has just reported from this host."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="any part but web, which has /healthz")

    def handle(self, *, name: str, **options: Any) -> None:
        host = socket.gethostname()
        pulses = Pulse.objects.filter(part=name, host=host, stopped=False)
        if not pulses.filter(seen_at__gte=timezone.now() - SILENT_AFTER).exists():
            raise CommandError(f"{name} has not reported from {host} in the last minute.")
