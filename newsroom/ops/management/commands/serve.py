import os
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from classifier.card import ModelError
from newsroom.accounts.first_run import issue_setup_path
from newsroom.cli.base import HinomiCommand
from newsroom.config.checks import check_environment
from newsroom.db.migrate import ensure_database
from newsroom.ops.address import Address, add_address_arguments
from newsroom.ops.parts import share_cores
from newsroom.ops.stored_secrets import unreadable_secrets_notice
from newsroom.ops.supervisor import supervise
from newsroom.versions.active import active_model

MAX_WORKERS = 64
PROCESSES = ("web", "scoring", "training", "background")
# These have the cores to themselves until the desk is usable, or for so many seconds.
FIRST_PARTS, HEAD_START_SECONDS = ("web", "scoring"), 8


class Command(HinomiCommand):
    help = "Run the desk: web server, workers and background jobs. Ctrl-C stops them all."
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument(
            "--workers", type=int, default=1, metavar="N", help="scoring workers; default: 1"
        )

    def handle(self, **options: Any) -> None:
        if not 1 <= (workers := options["workers"]) <= MAX_WORKERS:
            raise CommandError(f"--workers must be between 1 and {MAX_WORKERS}.")
        address = Address(options["host"], options["port"])
        address.require_free()
        check_environment()
        ensure_database()
        if notice := unreadable_secrets_notice():
            self.stderr.write(notice)
        active_model()  # a missing model is one line here, not a worker that fails for ever
        greeting = self.greeting(settings.PUBLIC_URL or f"http://{address.netloc}")
        # The children run this very copy of Hinomi, whatever the working directory holds.
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        part = [sys.executable, "-P", "-m", "newsroom", "part", "--supervised"]
        listen = [f"--host={address.host}", f"--port={address.port}"]
        commands = {name: [*part, name, *listen] for name in PROCESSES}
        commands |= {f"scoring {n}": commands["scoring"] for n in range(2, workers + 1)}
        share_cores(workers)
        first = {name: commands.pop(name) for name in FIRST_PARTS}
        with supervise(first) as supervisor:
            deadline = time.monotonic() + HEAD_START_SECONDS
            while supervisor.watch() and time.monotonic() < deadline:
                if address.health().get("scoring"):
                    break
            supervisor.start(commands)
            while supervisor.watch():
                if greeting and address.is_serving():
                    self.stdout.write(greeting)
                    self.stdout.flush()
                    greeting = ""

    def greeting(self, origin: str) -> str:
        if path := issue_setup_path():
            opening = (
                f"Create the first admin with this link, which works once:\n\n  {origin}{path}"
            )
        else:
            opening = f"The desk is open at {origin}/"
        return f"{opening}\n\nData is kept in {settings.HOME}. Ctrl-C stops the desk."
