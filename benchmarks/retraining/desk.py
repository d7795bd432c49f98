"""A desk without its database: verdicts in, the default run's candidate out."""

import argparse
import gzip
import json
import random
import resource
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from classifier import starter
from classifier.labels import Example, are_leads, without_relays
from classifier.scorer import Scorer
from classifier.signals.lexicon import starter_lexicon
from classifier.starter import examples
from classifier.training.metrics import Metrics, measure
from classifier.training.retraining.learning import Retraining
from classifier.training.retraining.split import LabelledPost, Split, split_posts

WRITTEN = Path(__file__).parent.parent / "data/written-test.jsonl"

corpus = cache(examples.corpus)


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--model", type=Path, default=starter.MODEL)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def texts_in(path: Path, seed: int) -> list[str]:
    """In random order."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return random.Random(seed).sample(texts, len(texts))


def split_verdicts(verdicts: Sequence[Example]) -> Split:
    return split_posts([LabelledPost(id, example) for id, example in enumerate(verdicts)])


def retrained(
    active: Scorer, verdicts: Sequence[Example], stream: Sequence[str], seed: int
) -> Scorer:
    """As on a desk, a fifth of the verdicts is held out."""
    run = Retraining(
        active, split_verdicts(verdicts), stream, corpus(), starter_lexicon(), seed=seed
    )
    return Scorer(run.run("candidate"))


def scores(scorer: Scorer, texts: Sequence[str]) -> list[float]:
    return [judgement.score for judgement in scorer.score(texts)]


def flagged(scorer: Scorer, texts: Sequence[str]) -> list[bool]:
    return [judgement.lead for judgement in scorer.score(texts)]


def metrics(scorer: Scorer, labelled: Sequence[Example]) -> Metrics:
    labelled = without_relays(labelled)
    given = scores(scorer, [example.text for example in labelled])
    return measure(are_leads(labelled), given, scorer.card.threshold)


@contextmanager
def printing_cost() -> Iterator[None]:
    started = time.monotonic()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts KiB
    print(f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} CPU-s, {peak:.2f} GB")
