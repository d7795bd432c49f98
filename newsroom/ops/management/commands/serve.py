import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from classifier.card import ModelError
from newsroom.accounts.first_run import issue_setup_path
from newsroom.cli.base import HinomiCommand
from newsroom.config.checks import check_environment
from newsroom.db.migrate import ensure_database
from newsroom.ops import serving
from newsroom.ops.address import Address, AddressError, add_address_arguments
from newsroom.ops.parts import share_cores
from newsroom.ops.stored_secrets import unreadable_secrets_notice
from newsroom.versions.active import active_model

MAX_WORKERS = 64


class Command(HinomiCommand):
    help = "Run the desk: web server, workers and background jobs. Ctrl-C stops them all."
    expected_errors = (ModelError, AddressError)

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
        share_cores(workers)
        connection.close()
        arguments = str(address.host), address.port, workers, greeting
        if settings.DEMO:  # this process has its folder to remove afterwards
            serving.serve(*arguments)
        else:
            serving.replace_process(settings.LOGGING, *arguments)

    def greeting(self, origin: str) -> str:
        if path := issue_setup_path():
            opening = (
                f"Create the first admin with this link, which works once:\n\n  {origin}{path}"
            )
        else:
            opening = f"The desk is open at {origin}/"
        return f"{opening}\n\nData is kept in {settings.HOME}. Ctrl-C stops the desk."
