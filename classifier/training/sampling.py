"""Negatives drawn from unlabelled posts, in the second paper's two ways (section 4.1)."""

import random
from collections.abc import Callable, Sequence
from enum import StrEnum

from classifier.labels import Example, Verdict


class Sampling(StrEnum):
    RANDOM = "random"
    MIXED = "mixed"


def random_negatives(background: Sequence[str], count: int, seed: int) -> list[Example]:
    """Sample (A). The odd lead among them is left in, as in both papers."""
    texts = random.Random(seed).sample(background, min(count, len(background)))
    return [Example(text, Verdict.NOISE) for text in texts]


def mixed_negatives(
    background: Sequence[str], count: int, seed: int, has_phrase: Callable[[str], bool]
) -> list[Example]:
    """Sample (B): drawn from sample (A) together with the posts that hold a phrase."""
    pool = [example.text for example in random_negatives(background, count, seed)]
    drawn = set(pool)
    pool += [text for text in background if text not in drawn and has_phrase(text)]
    return random_negatives(pool, count, seed)
