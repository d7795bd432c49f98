"""The `--vectors` option."""

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from classifier.models.vectors import WordVectors

CHIVE, TRAINED = "chive", "train"


def add_vectors_argument(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--vectors",
        metavar="SOURCE",
        help=f'word vectors: "{CHIVE}", "{TRAINED}" (on the posts given) or a word2vec file'
        f" (default: {default})",
    )


def chosen_vectors(source: str, texts: Iterable[str], seed: int) -> "WordVectors":
    from classifier.training import embeddings

    if source == CHIVE:
        return embeddings.chive()
    if source == TRAINED:
        corpus = list(texts)
        return embeddings.from_texts(lambda: corpus, seed=seed)
    return embeddings.from_word2vec_file(Path(source))
