from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from classifier import presets
from classifier.card import ModelError
from classifier.signals.lexicon import starter_lexicon
from classifier.signals.parsers import ParserUnavailableError
from classifier.starter import examples as starter
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.training.management.inputs import (
    CHIVE,
    TRAINED,
    add_vectors_argument,
    chosen_vectors,
    read_examples,
    read_texts,
    shown_on,
)


class Command(HinomiCommand):
    help = "Train a new model from labelled posts."
    expected_errors = (ModelError, ParserUnavailableError)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="labelled posts")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
        add("--background", type=Path, metavar="FILE", help="ordinary posts, taken for noise")
        add("--corpus", action="store_true", help="learn the starter's corpus first")
        add("--exclude", type=Path, metavar="FILE", help="test posts, to keep out of training")
        add(
            "--preset",
            choices=presets.NAMES,
            default=presets.DEFAULT,
            metavar="NAME",
            help="%(choices)s",
        )
        add_vectors_argument(parser, f"{CHIVE}, or {TRAINED} for the second paper's presets")
        add("--seed", type=int, default=0, metavar="N")
        add("--checkpoints", type=Path, metavar="DIR", help="keep finished stages here, to resume")

    def handle(self, *, out: Path, seed: int, **options: Any) -> None:
        from classifier.model import require_free
        from classifier.training.building import Build
        from classifier.training.checkpoints import Checkpoints
        from classifier.training.dataset import TrainingData

        require_free(out)
        with Progress("Reading") as progress, TemporaryDirectory() as scratch:
            background = read_texts(options["background"], progress)
            if options["corpus"]:
                mined, unlabelled = starter.apply_labels(background)
                data = TrainingData(
                    read_examples(options["file"], progress, starter_labels=True),
                    unlabelled,
                    mined,
                    corpus=starter.base_corpus(),
                    hard_cases=starter.hard_cases(),
                    grave_cases=starter.grave_cases(),
                    reminders=starter.reminders(),
                    sentences=starter.sentences(),
                    evenings=starter.evenings(),
                    held_out=starter.held_out(),
                )
            else:
                data = TrainingData(read_examples(options["file"], progress), background)
            data = data.without(set(read_texts(options["exclude"], progress)))
            if not background:
                progress.note("Without --background, expect many false alarms on a real stream.")
            texts = [*data.background, *(example.text for example in data.examples)]
            source = options["vectors"] or (
                TRAINED if options["preset"] in presets.TAKEI else CHIVE
            )
            model = Build(
                name=out.resolve().name,
                data=data,
                vectors=lambda: chosen_vectors(source, texts, seed),
                lexicon=starter_lexicon(),
                checkpoints=Checkpoints(options["checkpoints"] or Path(scratch)),
                preset=options["preset"],
                seed=seed,
                parser=settings.HINOMI_PARSER,
                listener=shown_on(progress),
            ).run()
        model.save(out)
        self.stdout.write(f"Saved the model in {out}, with a threshold of {model.card.threshold}.")
        if figures := model.card.provenance.get("cross_validation"):
            self.stdout.write(
                "Cross-validated: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f},"
                " average precision {average_precision:.3f}.".format(**figures)
            )
