from argparse import ArgumentParser
from typing import Any

from newsroom.cli.base import HinomiCommand


class Command(HinomiCommand):
    help = "Carry out a training run that the training worker has claimed. The worker calls this."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)

    def handle(self, *, id: int, **options: Any) -> None:
        from newsroom.training.run_process import execute_run

        execute_run(id)
