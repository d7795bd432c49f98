"""Whole files of posts in memory, for the commands that train and measure models."""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from django.core.management.base import CommandError

from classifier.labels import Example
from classifier.starter.examples import apply_labels
from classifier.training.progress import Listener
from newsroom.cli.progress import Progress
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files import Rejected, read_posts

if TYPE_CHECKING:
    from classifier.models.vectors import WordVectors

CHIVE, TRAINED = "chive", "train"


def read_examples(path: Path, progress: Progress, *, starter_labels: bool = False) -> list[Example]:
    """With `starter_labels`, a post that the starter has labels for takes them.

    The file's own verdict wins where the two differ.
    """
    posts = list(_posts(path, progress, labels=True))
    known = apply_labels(post.text for post in posts)[0] if starter_labels else []
    by_text, examples = {example.text: example for example in known}, []
    for post in posts:
        example = by_text.get(post.text)
        if post.label and (example is None or example.verdict != post.label):
            example = Example(post.text, post.label, post.category, post.reason)
        if example:
            examples.append(example)
    if not examples:
        raise CommandError(
            f'{path} has no labelled post: give each a "label" of lead, relay or noise.'
        )
    if unlabelled := len(posts) - len(examples):
        progress.note(
            f'{path}: left out {unlabelled:,} of {len(posts):,} posts for lack of a "label"'
        )
    return examples


def read_texts(path: Path | None, progress: Progress) -> list[str]:
    if path is None:
        return []
    texts = [post.text for post in _posts(path, progress, labels=False)]
    if not texts:
        raise CommandError(f"{path} holds no post.")
    return texts


def shown_on(progress: Progress) -> Listener:
    return lambda step: progress.update(step.stage, step.done, step.total)


def _posts(path: Path, progress: Progress, *, labels: bool) -> Iterator[IncomingPost]:
    for line in read_posts(path, labels=labels):
        if isinstance(line, Rejected):
            progress.note(f"{path}: {line}")
        else:
            yield line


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
