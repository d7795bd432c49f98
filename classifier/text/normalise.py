"""Normalising that remembers where each character came from.

Width and case are folded one character for one. Whatever changes the length (ｶﾞ, ㍿, a removed
link) is recorded as an edit, and the map back is built from the edits only when it is asked for.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

# Characters that folding may add to one text. ㌖ becomes six, so a post could grow sixfold.
MAX_GROWTH = 3_000


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower())


_CHARACTERS = "".join(map(chr, range(0x20000)))
_FOLDED = {char: folded for char in _CHARACTERS if (folded := _fold(char)) != char}
_FOLDED["〜"] = "~"  # the wave dash of a Mac; Windows types ～, which NFKC folds
# A string is a table that `translate` reads twice as fast as a dict, where every miss raises.
_ONE_FOR_ONE = "".join(
    folded if len(folded := _FOLDED.get(char, char)) == 1 else char for char in _CHARACTERS
)
# NFKC spells an accent that stands alone as a space and a mark, which would break up kaomoji.
_EXPANDING = "".join(char for char, to in _FOLDED.items() if len(to) > 1 and " " not in to)
_KATAKANA_TO_HIRAGANA = "".join(
    chr(ord(char) - 0x60) if "ァ" <= char <= "ヶ" or char in "ヽヾ" else char
    for char in _CHARACTERS[:0x10000]
)


def _character_class(characters: str) -> str:
    """Written as ranges, since `re` tries the members of a class beyond U+FFFF one by one."""
    ranges: list[list[str]] = []
    for char in characters:
        if ranges and ord(ranges[-1][1]) + 1 == ord(char):
            ranges[-1][1] = char
        else:
            ranges.append([char, char])
    return "".join(f"{first}-{last}" for first, last in ranges)


_LINK = r"https?://[!-~]+"
_MENTION = r"(?<![a-z0-9_])@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*"
_HTML_TAG = r"</?[a-z][a-z0-9]{0,15}(?:\s[^<>]{0,300})?/?>"
_HASHTAG = r"(?<![a-z0-9&])#(?!\d+\b)\w[\w\u3099\u309a]*"
_INVISIBLE = (
    r"\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
    r"\ud800-\udfff\U000e0100-\U000e01ef"
)
_MARKS = r"\u0300-\u036f\u3099\u309a"


def _edits_pattern(*hidden: str) -> re.Pattern[str]:
    expanding = _character_class(_EXPANDING)
    return re.compile(
        # The look-ahead rejects most characters in one test.
        rf"(?=[h@<#\s{_INVISIBLE}\U00010000-\U0001ffff{expanding}]|.[{_MARKS}])"
        rf"(?:(?P<hidden>{'|'.join(hidden)}|[{_INVISIBLE}]+)"
        r"|(?P<space>\s+)"
        rf"|[^{_MARKS}][{_MARKS}]{{1,4}}|[{expanding}])"
    )


# Most posts have none of these, and `re` looks for a plain class several times faster.
_BEGINS_EDIT = re.compile(rf"[@<#{_INVISIBLE}{_MARKS}{_character_class(_EXPANDING)}]")
_HASH_SIGN = re.compile(f"[#{''.join(char for char, to in _FOLDED.items() if to == '#')}]")
_NETWORK_EDITS = _edits_pattern(_LINK, _MENTION, _HTML_TAG, _HASHTAG)
_MATCHING_EDITS = _edits_pattern(_LINK, _MENTION, _HTML_TAG)


@dataclass(frozen=True)
class Normalised:
    text: str
    source_length: int
    edits: tuple[tuple[int, int, int], ...]  # source start, source end, length of the replacement

    @cached_property
    def origins(self) -> list[tuple[int, int]]:
        """For each character of `text`, the span of the source that it stands for."""
        origins: list[tuple[int, int]] = []
        position = 0
        for start, end, length in (*self.edits, (self.source_length, self.source_length, 0)):
            origins += zip(range(position, start), range(position + 1, start + 1), strict=True)
            origins += [(start, end)] * length
            position = end
        return origins[: len(self.text)]

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The part of the source behind the non-empty slice `text[start:end]`."""
        return self.origins[start][0], self.origins[end - 1][1]

    def spread(self, weights: list[float]) -> tuple[float, ...]:
        """Turn weights on `text` into weights on the source, keeping their sum."""
        spread: list[float] = []
        taken = 0
        for start, end, length in self.edits:
            replaced = taken + start - len(spread)
            spread += weights[taken:replaced]
            taken = replaced + length
            spread += [sum(weights[replaced:taken]) / (end - start)] * (end - start)
        spread += weights[taken:]
        return (*spread, *[0.0] * (self.source_length - len(spread)))


def _normalise(source: str, pattern: re.Pattern[str]) -> Normalised:
    folded = source.translate(_ONE_FOR_ONE)
    if (
        not _BEGINS_EDIT.search(folded)
        and "://" not in folded
        and folded == " ".join(folded.split())
    ):
        return Normalised(folded, len(source), ())
    edits: list[tuple[int, int, int]] = []
    last_gap = 0  # the position up to which nothing has been kept since the start or a space
    growth = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal last_gap, growth
        start, end = match.span()
        follows_gap = start == last_gap
        if match.lastgroup == "space":
            replacement, last_gap = "" if follows_gap else " ", end
        elif match.lastgroup == "hidden":
            replacement, last_gap = "", end if follows_gap else last_gap
        else:
            replacement = _fold(match[0]).replace(" ", "")
            if (added := len(replacement) - (end - start)) > 0:
                growth += added
                if growth > MAX_GROWTH:
                    return match[0]
        edits.append((start, end, len(replacement)))
        return replacement

    text = pattern.sub(replace, folded)
    return Normalised(text.rstrip(" "), len(source), tuple(edits))


# The networks, queries, phrases, places and speaker marks each normalise the same batch of posts.
@lru_cache(maxsize=2048)
def readable(source: str) -> Normalised:
    """What the networks read: width and case folded; no links, mentions, HTML tags or hashtags."""
    return _normalise(source, _NETWORK_EDITS)


@lru_cache(maxsize=2048)
def searchable(source: str) -> Normalised:
    """What queries, phrases and places are matched against: as `readable`, with hashtags kept."""
    if not _HASH_SIGN.search(source):
        return readable(source)
    return _normalise(source, _MATCHING_EDITS)


def fold_kana(text: str) -> str:
    """Katakana as hiragana. The length stays, so offsets into a `Normalised` text still hold."""
    return text.translate(_KATAKANA_TO_HIRAGANA)
