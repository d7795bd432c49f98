"""Splits a post's text into segments of equal highlighting, never inside a grapheme cluster."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import regex

from classifier.text.spans import merge_spans
from newsroom.posts.models import Post

# The share of the peak weight at which each level of highlighting begins.
LEVELS = (0.3, 0.45, 0.6, 0.8)
FAINT = 2  # levels up to this show only beside a stronger one, or they would speckle the text

# At each flag, \X alone would count all the flags before it.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    level: int = 0  # of attention, up to len(LEVELS)
    queried: bool = False
    phrase: str = ""  # the kind of phrase that it is part of

    @property
    def classes(self) -> str:
        """As `static/css/highlight.css` names them."""
        wanted = {f"heat-{self.level}": self.level, "queried": self.queried, "phrase": self.phrase}
        return " ".join(name for name, applies in wanted.items() if applies)


def highlight(post: Post) -> list[Segment]:
    clusters = _GRAPHEME.findall(post.text)
    starts = [0, *accumulate(map(len, clusters))]
    # Summed, because ｶﾞ or a joined emoji has its weight spread over several code points.
    attention = bytes(post.attention)
    levels = _levels([sum(attention[start:end]) for start, end in pairwise(starts)])
    queried, phrases = [False] * len(clusters), [""] * len(clusters)

    def touched(start: int, end: int) -> range:
        return range(bisect_right(starts, start) - 1, min(bisect_left(starts, end), len(clusters)))

    for span in merge_spans(post.query_spans):
        for index in touched(*span):
            queried[index] = True
    for kind, *span in post.phrases:
        for index in touched(*span):
            phrases[index] = kind

    segments, first = [], 0
    for style, run in groupby(zip(levels, queried, phrases, strict=True)):
        last = first + len(list(run))
        segments.append(Segment(post.text[starts[first] : starts[last]], *style))
        first = last
    return segments


def _levels(weights: list[int]) -> list[int]:
    peak = max(weights, default=0) or 1
    levels: list[int] = []
    for _, run in groupby((bisect_right(LEVELS, weight / peak) for weight in weights), key=bool):
        marked = list(run)
        levels += marked if max(marked) > FAINT else [0] * len(marked)
    return levels
