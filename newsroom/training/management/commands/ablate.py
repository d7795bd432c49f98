from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from classifier.card import ModelError
from classifier.signals.parsers import ParserUnavailableError
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.training.management.inputs import (
    TRAINED,
    add_vectors_argument,
    chosen_vectors,
    read_examples,
    read_texts,
    shown_on,
)

PAPERS = ("miyazaki", "takei")


class Command(HinomiCommand):
    help = "Train and measure every row of both papers' tables. Run it again to resume."
    expected_errors = (ModelError, ParserUnavailableError)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("train", type=Path, help="labelled posts to train on")
        add("test", type=Path, help="labelled posts to measure on")
        add("--out", type=Path, required=True, metavar="DIR", help="where finished rows are kept")
        add("--background", type=Path, metavar="FILE", help="posts to draw negatives from")
        add("--negatives", type=int, default=10_000, metavar="N", help="default: %(default)s")
        add("--stream", type=Path, metavar="FILE", help="test negatives for Miyazaki's table 2")
        add("--seeds", type=int, default=3, metavar="N", help="default: %(default)s")
        add("--paper", choices=PAPERS, help="only this paper's tables")
        add_vectors_argument(parser, TRAINED)

    def handle(self, *, paper: str | None, seeds: int, negatives: int, **options: Any) -> None:
        from classifier.training.ablation.experiments import Experiment
        from classifier.training.checkpoints import Checkpoints

        if seeds < 1 or negatives < 0:
            raise CommandError("--seeds must be 1 or more, and --negatives 0 or more.")
        if paper != "miyazaki" and not options["background"]:
            raise CommandError(
                "Takei's tables compare ways to draw negatives: give --background FILE,"
                " or --paper miyazaki."
            )
        with Progress("Reading") as progress:
            experiment = Experiment(
                train=read_examples(options["train"], progress),
                test=read_examples(options["test"], progress),
                background=read_texts(options["background"], progress),
                stream=read_texts(options["stream"], progress),
                checkpoints=Checkpoints(options["out"]),
                negatives=negatives,
                seeds=seeds,
                parser=settings.HINOMI_PARSER,
                listener=shown_on(progress),
            )
            tables = []
            if paper != "miyazaki":  # first: it is quick, and a bad --vectors should fail early
                texts = [*experiment.background, *(example.text for example in experiment.train)]
                tables = experiment.takei_tables(
                    chosen_vectors(options["vectors"] or TRAINED, texts, seed=0)
                )
            if paper != "takei":
                tables = experiment.miyazaki_tables() + tables
        self.stdout.write("\n".join(table.markdown() for table in tables))
