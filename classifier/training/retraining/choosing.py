"""Which posts are most worth an editor's verdict. Plain Python, so that a page can ask."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from classifier.text.normalise import readable

SHORTLIST = 8  # times the number of posts asked for
_LONGEST = 280  # characters that are compared


@dataclass(frozen=True, slots=True)
class Unreviewed:
    text: str
    score: float
    disagreement: float


def most_instructive(
    posts: Sequence[Unreviewed], threshold: float, count: int, reviewed: Iterable[str] = ()
) -> list[int]:
    """Indexes, best first: near the threshold or disputed, and like no other pick or `reviewed`."""
    worth = [_uncertainty(post.score, threshold) + post.disagreement / 2 for post in posts]
    shortlist = sorted(range(len(posts)), key=lambda index: -worth[index])[: SHORTLIST * count]
    pairs = {index: _pairs(posts[index].text) for index in shortlist}
    novelty = dict.fromkeys(shortlist, 1.0)

    def discount(seen: set[str]) -> None:
        for index in novelty:
            shared = 2 * len(seen & pairs[index]) / (len(seen) + len(pairs[index]))
            novelty[index] = min(novelty[index], 1 - shared)

    for text in reviewed:
        discount(_pairs(text))
    picks: list[int] = []
    while novelty and len(picks) < count:
        best = max(novelty, key=lambda index: worth[index] * novelty[index] ** 2)
        if novelty.pop(best) > 0:
            picks.append(best)
            discount(pairs[best])
    return picks


def _uncertainty(score: float, threshold: float) -> float:
    """1 at the threshold. It falls slowly, since a new kind of lead starts far below it."""
    return 1 / (1 + abs(_log_odds(score) - _log_odds(threshold)))


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-9) / (1 - probability + 1e-9))


def _pairs(text: str) -> set[str]:
    padded = f" {readable(text).text[:_LONGEST]} "
    return {padded[at : at + 2] for at in range(len(padded) - 1)}
