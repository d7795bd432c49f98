"""Word boundaries, so that a phrase does not match inside a longer word."""

import re
from functools import cached_property

from classifier.text.tokens import tag, words

# The dictionary splits compound loanwords and knows no Latin words, so these go by script.
_SAME_WORD = re.compile(r"[ァ-ヺー][ァ-ヺ]|[ァ-ヺ]ー|[a-z]{2}|\d{2}")
_KANJI_PAIR = re.compile(r"[一-鿿々]{2}")


class WordEdges:
    """Where the words of one normalised text begin and end. Tokenises only when it has to."""

    def __init__(self, text: str) -> None:
        self._text = text

    def is_edge(self, position: int) -> bool:
        pair = self._text[position - 1 : position + 1] if position else ""
        if len(pair) < 2 or not pair.isalnum():
            return True
        return not _SAME_WORD.match(pair) and position in self._ends

    def is_whole(self, start: int, end: int) -> bool:
        """False inside a longer word: スーパーマン in スーパーマンション, 名探偵 in 名探偵団."""
        if not (self.is_edge(start) and self.is_edge(end)):
            return False
        if not _KANJI_PAIR.match(self._text, end - 1):
            return True
        return end not in self._suffix_starts

    @cached_property
    def _suffix_starts(self) -> set[int]:
        return {start for start, _, features in tag(self._text) if features.startswith("接尾辞,")}

    @cached_property
    def _ends(self) -> set[int]:
        end = 0
        return {end := self._text.index(word, end) + len(word) for word in words(self._text)}
