import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from classifier.card import ModelError
from newsroom.accounts.first_run import issue_setup_path
from newsroom.config.commands import HinomiCommand
from newsroom.ops.address import Address, add_address_arguments
from newsroom.ops.parts import PARTS
from newsroom.ops.supervisor import supervise
from newsroom.versions.active import active_model


class Command(HinomiCommand):
    help = "Run the desk: web server, worker and scheduler. Ctrl-C stops them all."
    needs_database = True
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, **options: Any) -> None:
        address = Address(options["host"], options["port"])
        address.require_free()
        active_model()  # a missing model is one line here, not a worker that fails for ever
        greeting = self.greeting(f"http://{address.netloc}")
        # The children run this very copy of Hinomi, whatever the working directory holds.
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        part = [sys.executable, "-P", "-m", "newsroom", "part", "--supervised"]
        listen = [f"--host={address.host}", f"--port={address.port}"]
        with supervise({name: [*part, name, *listen] for name in PARTS}) as supervisor:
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
