from argparse import SUPPRESS, ArgumentParser
from typing import Any

from newsroom.config.commands import HinomiCommand
from newsroom.ops.address import Address, add_address_arguments
from newsroom.ops.parts import PARTS
from newsroom.ops.supervisor import end_with_parent


class Command(HinomiCommand):
    help = "Run one of the processes that `serve` starts, on a database that is already migrated."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=PARTS)
        add_address_arguments(parser)
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, name: str, supervised: bool, **options: Any) -> None:
        if supervised:
            end_with_parent()
        PARTS[name](Address(options["host"], options["port"]))
