import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from classifier import starter
from classifier.card import ModelError
from classifier.labels import are_leads, without_relays
from classifier.signals.parsers import ParserUnavailableError
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.scoring.judge import load_scorer
from newsroom.training.management.inputs import read_examples, shown_on


class Command(HinomiCommand):
    help = "Measure a model, at its own threshold, on labelled posts. Relays are left out."
    expected_errors = (ModelError, ParserUnavailableError)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="labelled posts")
        add("--model", type=Path, default=starter.MODEL, metavar="DIR", help="a model folder")
        add("--json", action="store_true", dest="as_json", help="print the figures as JSON")

    def handle(self, *, file: Path, model: Path, as_json: bool, **_: Any) -> None:
        from classifier.training.metrics import measure
        from classifier.training.scoring import score_with_progress

        with Progress("Reading") as progress:
            examples = without_relays(read_examples(file, progress))
            if not any(are_leads(examples)):
                raise CommandError(f"{file} has no lead, so there is nothing to find in it.")
            scorer, texts = load_scorer(model), [example.text for example in examples]
            judgements = score_with_progress(scorer, texts, None, "Scoring", shown_on(progress))
        scores = [judgement.score for judgement in judgements]
        figures = asdict(measure(are_leads(examples), scores, scorer.card.threshold))
        figures["threshold"] = scorer.card.threshold
        counts = {"posts": len(examples), "leads": sum(are_leads(examples))}
        if as_json:
            self.stdout.write(json.dumps(figures | counts))
            return
        for name, value in figures.items():
            self.stdout.write(f"{name.replace('_', ' '):<18} {value:.3f}")
        for name, value in counts.items():
            self.stdout.write(f"{name:<18} {value:,}")
