"""Whole files of posts in memory, for the commands that train and measure models."""

from collections.abc import Iterator
from pathlib import Path

from django.core.management.base import CommandError

from classifier.labels import Example
from classifier.training.progress import Listener
from newsroom.config.progress import Progress
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files import Rejected, read_posts


def read_examples(path: Path, progress: Progress) -> list[Example]:
    posts = list(_posts(path, progress, labels=True))
    examples = [Example(p.text, p.label, p.category, p.reason) for p in posts if p.label]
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
