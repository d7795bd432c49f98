"""A post as the networks see it."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifier.judgement import PhraseKind, PhraseSpan
from classifier.text.tokens import lemmatise

# Twice a full-length Japanese post on X. A longer text is read in windows of this size.
WINDOW = 280
# Stands for a listed title, so that tonight's drama reads like the titles met in training. It is
# a letter, so that a hashtag stays one, and Japanese does not use it.
TITLE_MARK = "\u3400"
NO_LEMMA = zlib.crc32(b"")


class Flags(NamedTuple):
    """The second paper's four extra inputs, in its order."""

    tv: bool = False
    virtual: bool = False
    idiom: bool = False
    hypothesis: bool = False

    @classmethod
    def of(cls, phrases: Iterable[PhraseSpan], hypothesis: bool = False) -> Self:
        return cls(**{phrase.kind.value: True for phrase in phrases}, hypothesis=hypothesis)


@dataclass(frozen=True)
class NetworkInput:
    text: str  # normalised by `readable`, at most WINDOW long
    flags: Flags = Flags()  # noqa: RUF009 - a tuple is immutable

    @classmethod
    def with_mark(cls, masked: str, flags: Flags) -> Self:
        """A post with a title starts with TITLE_MARK, since the title may be in a hashtag."""
        return cls(TITLE_MARK + masked if flags.tv or flags.virtual else masked, flags)

    def as_hypothesis(self) -> Self:
        flagged = replace(self, flags=self.flags._replace(hypothesis=True))
        if "words" in vars(self):  # finding them again would cost more than the network does
            vars(flagged)["words"] = self.words
        return flagged

    @property
    def marked(self) -> bool:
        return self.text.startswith(TITLE_MARK)

    @cached_property
    def words(self) -> NDArray[np.uint32]:
        """A row per word: the hashes of its surface and its lemma, and its length.

        A space counts with the word after it.
        """
        spaced, lemmas = lemmatise(self.text)
        columns = chain(word_hashes(map(str.lstrip, spaced)), word_hashes(lemmas), map(len, spaced))
        return np.fromiter(columns, np.uint32, 3 * len(spaced)).reshape(3, -1).T


def word_hashes(words: Iterable[str]) -> Iterator[int]:
    return map(zlib.crc32, map(str.encode, words))


def mask_titles(text: str, phrases: Iterable[PhraseSpan]) -> str:
    """The text with each character of a listed title replaced by TITLE_MARK."""
    for phrase in phrases:
        if phrase.kind != PhraseKind.IDIOM:
            mask = TITLE_MARK * (phrase.end - phrase.start)
            text = text[: phrase.start] + mask + text[phrase.end :]
    return text
