import os
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from newsroom.accounts.first_run import has_admin
from newsroom.cli.base import HinomiCommand
from newsroom.config.checks import check_environment
from newsroom.config.logs import PART_VARIABLE
from newsroom.db.migrate import ensure_database
from newsroom.ops.address import Address, add_address_arguments
from newsroom.ops.parts import PARTS
from newsroom.ops.stored_secrets import unreadable_secrets_notice
from newsroom.ops.supervisor import end_with_parent


class Command(HinomiCommand):
    help = "Run one part of a desk, as `serve` does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=PARTS)
        add_address_arguments(parser)
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, name: str, supervised: bool, **options: Any) -> None:
        os.environ[PART_VARIABLE] = name
        if supervised:
            end_with_parent()
        else:
            check_environment()
            ensure_database()
            if notice := unreadable_secrets_notice():
                self.stderr.write(notice)
            if connection.vendor == "postgresql" and not settings.REDIS_URL:
                self.stderr.write("Without REDIS_URL, every part must have the same HINOMI_HOME.")
            if name == "web" and not has_admin():
                self.stderr.write("This desk has no admin yet: run `hinomi setup_link`.")
        PARTS[name](Address(options["host"], options["port"]))
