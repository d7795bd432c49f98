"""A post as the networks see it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifier.judgement import PhraseSpan
from classifier.text.tokens import lemmatise

# Twice a full-length Japanese post on X. A longer text is read in windows of this size.
WINDOW = 280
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


def code_points(posts: Sequence[NetworkInput]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """All the posts' characters end to end, and each post's length."""
    joined = "".join(post.text for post in posts)
    lengths = np.fromiter((len(post.text) for post in posts), np.int64, len(posts))
    return np.frombuffer(joined.encode("utf-32-le"), np.uint32), lengths
