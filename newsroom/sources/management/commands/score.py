import json
from argparse import ArgumentParser
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from classifier import starter
from classifier.card import ModelError
from classifier.judgement import Judgement
from classifier.signals.circumstances import Circumstances, Speaker, circumstances_of
from newsroom.cli.base import HinomiCommand
from newsroom.cli.progress import Progress
from newsroom.places.gazetteer import gazetteer_for_files
from newsroom.posts.incoming import IncomingPost
from newsroom.scoring.judge import load_scorer
from newsroom.sources.files import Rejected, in_batches, read_posts
from newsroom.sources.management.file_options import (
    FILE_HELP,
    add_layout_arguments,
    layout_from,
    suggesting_options,
)

BATCH_SIZE = 2_000

_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Command(HinomiCommand):
    help = "Judge the posts in a file without storing them: one JSON line per post, in order."
    expected_errors = (ModelError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help=FILE_HELP)
        parser.add_argument(
            "--model", type=Path, default=starter.MODEL, metavar="DIR", help="a model folder"
        )
        parser.add_argument(
            "--explain", action="store_true", help="skip every short cut and fill every key"
        )
        add_layout_arguments(parser)

    def handle(self, *, file: Path, model: Path, explain: bool, **options: Any) -> None:
        scored = rejected = 0
        with Progress("Scoring") as progress, suggesting_options():

            def report(line: Rejected) -> None:
                nonlocal rejected
                rejected += 1
                progress.note(f"{file}: {line}")

            lines = read_posts(
                file,
                labels=False,
                keep_blank=True,
                layout=layout_from(options),
                on_note=lambda note: progress.note(f"{file}: {note.where}: {note.text}"),
            )
            for posts in in_batches(lines, BATCH_SIZE, report):
                texts = [post.text for post in posts]
                judgements = load_scorer(model).score(texts, explain=explain)
                gazetteer = gazetteer_for_files()
                results = []
                for post, judgement in zip(posts, judgements, strict=True):
                    tag = (post.lat, post.lon) if post.lat and post.lon else None
                    found = circumstances_of(post.text, judgement, gazetteer, tag, explain=explain)
                    results.append(_as_json(_line(post, judgement, found)))
                self.stdout.write("\n".join(results))
                scored += len(posts)
                progress.advance(len(posts))
        if rejected and not scored:
            raise CommandError(f"No line of {file} could be read.")


@cache  # there are only a dozen
def _speaker(speaker: Speaker) -> dict[str, Any]:
    return asdict(speaker)


def _line(post: IncomingPost, judgement: Judgement, found: Circumstances) -> dict[str, Any]:
    return {
        "id": post.id,
        "text": post.text,
        "score": judgement.score,
        "lead": judgement.lead,
        "attention": judgement.attention,
        "phrases": [asdict(span) for span in judgement.phrases],
        "hypothesis": judgement.hypothesis,
        "verdict": judgement.verdict,
        "category": judgement.category,
        "importance": judgement.importance,
        "harm": judgement.harm,
        "damage": judgement.damage,
        "subject": judgement.subject,
        "priority": judgement.priority,
        "places": [
            # The four fixed keys are always there, null where the place does not settle them.
            {"name": None, "prefecture": None, "lat": None, "lon": None} | place.to_json()
            for place in found.places
        ],
        "speaker": _speaker(found.speaker),
    }
