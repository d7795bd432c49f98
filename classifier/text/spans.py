"""Spans of a text, each a start and an end in code points."""

from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def merge_spans(spans: Iterable[Sequence[int]]) -> list[Span]:
    """Sorted, with those that overlap joined into one. Those that only touch stay apart."""
    merged: list[Span] = []
    for start, end in sorted((start, end) for start, end in spans):
        if not merged or start >= merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
    return merged
