"""Keeps a phrase from matching inside a longer word."""

import re

from classifier.text.tokens import Token, tokenise

# The dictionary splits compound loanwords and knows no Latin words, so these go by script.
_SAME_WORD = re.compile(r"[ァ-ヺー][ァ-ヺ]|[ァ-ヺ]ー|[a-z]{2}|\d{2}")
_KANJI_PAIR = re.compile(r"[一-鿿々]{2}")


class WordEdges:
    """Where the words of one normalised text begin and end. Tokenises only when it has to."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starting: dict[int, Token] | None = None

    def is_edge(self, position: int) -> bool:
        pair = self._text[position - 1 : position + 1] if position else ""
        if len(pair) < 2 or not pair.isalnum():
            return True
        return not _SAME_WORD.match(pair) and position in self._tokens()

    def is_whole(self, start: int, end: int) -> bool:
        """False inside a longer word: スーパーマン in スーパーマンション, 名探偵 in 名探偵団."""
        if not (self.is_edge(start) and self.is_edge(end)):
            return False
        return not (
            _KANJI_PAIR.match(self._text, end - 1) and self._tokens()[end].pos[0] == "接尾辞"
        )

    def _tokens(self) -> dict[int, Token]:
        if self._starting is None:
            self._starting = {token.start: token for token in tokenise(self._text)}
        return self._starting
