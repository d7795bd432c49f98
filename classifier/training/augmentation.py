"""Labelled posts altered in ways that should leave the answer as it was."""

import random
import re
from collections.abc import Sequence

from classifier.models.inputs import WINDOW, NetworkInput

# What follows the last word: punctuation, laughter, kaomoji and emoji. A question mark has meaning.
_ENDING = re.compile(r"[^ぁ-ゖァ-ヺー一-鿿々0-9a-vx-z?]{0,20}$")
_LONGEST_ASIDE = 60
_GAP_SHARE = 0.15
_SHORTEST_WITH_GAPS = 8


def augment(
    posts: Sequence[NetworkInput], background: Sequence[NetworkInput], seed: int
) -> list[NetworkInput]:
    """Each post with an ordinary post's ending, or with an ordinary post before or after it.

    Otherwise style or length would give the answer away.
    """
    rng = random.Random(seed)
    asides = [post.text for post in background if 0 < len(post.text) <= _LONGEST_ASIDE]
    if not asides:
        return list(posts)
    return [NetworkInput(_vary(post.text, rng.choice(asides), rng), post.flags) for post in posts]


def with_gaps(posts: Sequence[NetworkInput], seed: int) -> list[NetworkInput]:
    """Each post with a few characters missing, so that no slip of the thumb decides its score."""
    rng = random.Random(seed)

    def thin(text: str) -> str:
        return "".join(char for char in text if rng.random() > _GAP_SHARE).strip() or text

    return [
        NetworkInput(thin(post.text), post.flags) if len(post.text) >= _SHORTEST_WITH_GAPS else post
        for post in posts
    ]


def _vary(text: str, aside: str, rng: random.Random) -> str:
    if rng.random() < 0.4:
        return (text[: _end_of_words(text)] + aside[_end_of_words(aside) :]).strip() or text
    if len(text) + len(aside) >= WINDOW:
        return text
    first, second = rng.sample([text, aside], 2)
    joint = rng.choice(("。", " ") if _end_of_words(first) == len(first) else ("", " "))
    return (first + joint + second).strip()


def _end_of_words(text: str) -> int:
    ending = _ENDING.search(text)
    return ending.start() if ending else len(text)
