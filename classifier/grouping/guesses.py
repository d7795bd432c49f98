"""What a post's wording suggests of the story behind it. NumPy only, as the grouping lacks PyTorch.

The scorer says what a post itself reports. "The sky is red" reports little, yet it is mostly
written of a fire. Each guess is a linear model of hashed character n-grams.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from classifier import starter
from classifier.grouping.subjects import SUBJECTS
from classifier.models.ngrams import FoldedGate
from classifier.signals.places.place import Place
from classifier.text.normalise import readable

WEIGHTS = starter.FOLDER / "guesses.safetensors"


def topics_of(subject: str) -> tuple[str, str]:
    """A topic is a subject, and whether the story is news: a jam and a pile-up are both `crash`."""
    return f"small {subject}", f"news {subject}"


ANSWERS: dict[str, Sequence[str]] = {
    "topic": [topic for subject in ["", *SUBJECTS] for topic in topics_of(subject)],
    "place": ("scene", "elsewhere"),
    "reply": ("own", "echo"),
}
BITS, LONGEST = 14, 3
BEFORE, AFTER = 5, 12  # characters around a place's name that are read
AROUND = 40  # code points on each side, of which those are taken
OWN_NAME, OTHER_NAME = "★", "☆"
ELSEWHERE_FROM = 0.6


def guess(question: str, text: str) -> dict[str, float]:
    """The chance of each of the question's `ANSWERS`."""
    weights = shipped_weights()
    gate = FoldedGate(LONGEST, BITS, weights[f"{question}/table"], weights[f"{question}/biases"])
    return dict(zip(ANSWERS[question], gate.chances([text])[0].tolist(), strict=True))


def is_elsewhere(place: Place, places: Sequence[Place], text: str) -> bool:
    """Whether a post names the place only in passing, as an origin or a way round, say."""

    def read(start: int, end: int) -> str:
        marked = list(text[start:end])
        for other in places:
            if start <= other.start < other.end <= end:
                rest = [""] * (other.end - other.start - 1)
                marked[other.start - start : other.end - start] = [OTHER_NAME, *rest]
        return readable("".join(marked)).text

    before = read(max(0, place.start - AROUND), place.start)
    after = read(place.end, place.end + AROUND)
    return guess("place", surroundings(before, after))["elsewhere"] >= ELSEWHERE_FROM


def surroundings(before: str, after: str) -> str:
    """What is read of a name: the words on each side, in which any other name is `OTHER_NAME`."""
    return f"{('^' + before)[-BEFORE:]}{OWN_NAME}{after[:AFTER]}"


@cache
def shipped_weights() -> dict[str, NDArray[np.float16]]:
    return load_file(WEIGHTS)
