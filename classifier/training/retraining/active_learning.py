"""Which posts are most worth an editor's verdict. Needs no PyTorch, so that a page can ask."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.text.normalise import readable

Array = NDArray[np.floating]

VERDICTS_COMPARED = 500  # the latest
# In log-odds from the threshold: where a verdict puts a post, and the furthest that a score can.
VERDICT_MARGIN, MAX_MARGIN = 3, 6
# Of the probe: how alike any two posts are taken to be, and how loosely it fits the verdicts.
BASE_SIMILARITY, RIDGE = 0.3, 0.3
_SAME = 0.999  # the similarity of posts that differ by rounding alone
_LONGEST = 280  # characters that are compared


@dataclass(frozen=True, slots=True)
class Unreviewed:
    text: str
    score: float
    disagreement: float


@dataclass(frozen=True, slots=True)
class Reviewed:
    text: str
    is_lead: bool
    score: float | None  # None if an earlier model gave it


def most_instructive(
    posts: Sequence[Unreviewed],
    threshold: float,
    count: int,
    reviewed: Sequence[Reviewed] = (),
    offered: Sequence[str] = (),
) -> list[int]:
    """Indexes, best first. Each pick stands for the most doubtful posts that nothing yet does.

    A doubtful post that is like no other teaches little, and neither does one that is like a
    verdict, a post already `offered` or an earlier pick.
    """
    if not posts:
        return []
    reviewed = reviewed[-VERDICTS_COMPARED:]
    similarity = _similarity([*(p.text for p in posts), *(p.text for p in reviewed), *offered])
    waiting, judged = slice(len(posts)), slice(len(posts), len(posts) + len(reviewed))

    margins = _margins([post.score for post in posts], threshold)
    if reviewed:
        corrections = _probe(similarity[judged, judged], reviewed, threshold)
        margins += (similarity[waiting, judged] + BASE_SIMILARITY) @ corrections
    # It falls slowly, since a new kind of lead starts far below the threshold.
    doubt = 1 / (1 + abs(margins)) + np.array([post.disagreement for post in posts]) / 2
    doubt = doubt.astype(similarity.dtype)

    covered = similarity[waiting, len(posts) :].max(1, initial=0)
    picks: list[int] = []
    while len(picks) < count and covered.min() < _SAME:
        gains = doubt * ((similarity[waiting, waiting] - covered).clip(min=0) @ doubt)
        picks.append(best := int(np.where(covered < _SAME, gains, -1).argmax()))
        covered = np.maximum(covered, similarity[best, waiting])
    return picks


def _probe(similarity: Array, reviewed: Sequence[Reviewed], threshold: float) -> Array:
    """Kernel ridge regression on the model's errors, so that verdicts count before any run.

    Leads and the rest have equal weight.
    """
    is_lead = np.array([post.is_lead for post in reviewed])
    margins = _margins([post.score or 0 for post in reviewed], threshold)
    errors = np.where(is_lead, VERDICT_MARGIN, -VERDICT_MARGIN) - margins
    errors[[post.score is None for post in reviewed]] = 0  # the active model has likely learnt it
    leads = np.clip(is_lead.mean(), 0.1, 0.9)
    ridge = 2 * RIDGE * np.where(is_lead, leads, 1 - leads)
    return np.linalg.solve(similarity + BASE_SIMILARITY + np.diag(ridge), errors)


def _margins(scores: Sequence[float], threshold: float) -> Array:
    shares = np.clip([*scores, threshold], 1e-9, 1 - 1e-9)
    log_odds = np.log(shares / (1 - shares))
    return np.clip(log_odds[:-1] - log_odds[-1], -MAX_MARGIN, MAX_MARGIN)


def _similarity(texts: Sequence[str]) -> Array:
    """The cosine (texts, texts) of their characters and pairs, the rare ones counting most."""
    numbers: dict[str, int] = {}
    grams = [[numbers.setdefault(gram, len(numbers)) for gram in _grams(text)] for text in texts]
    rows, columns = np.repeat(range(len(texts)), [*map(len, grams)]), np.concatenate(grams)
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns)[columns]))
    weights = rarity / np.sqrt(np.bincount(rows, rarity**2))[rows]
    vectors = csr_array((weights.astype(np.float32), (rows, columns)))
    similarity: Array = (vectors @ vectors.T).toarray()
    return similarity


def _grams(text: str) -> list[str]:
    read = readable(text).text[:_LONGEST] or " "
    return sorted({read[at : at + size] for size in (1, 2) for at in range(len(read))})
