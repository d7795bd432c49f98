"""Taking a phrase out of the hashtag sign or brackets in which people write it."""

import re

_BRACKETS = tuple(zip('『「｢【《〈“"', '』」｣】》〉”"', strict=True))
_BRACKETED = re.compile("|".join(f"{left}[^{left}{right}]+{right}" for left, right in _BRACKETS))
_BETWEEN_TITLES = re.compile(r"[\s、,，・/／]*")
# The sign of an episode number, as in "夜回り日記 #3", begins no hashtag.
_BEFORE_HASHTAG = re.compile(r"[\s、,，・/／](?=[#＃](?!\d+\b)\w)")
_BEFORE_NEXT_HASHTAG = re.compile(r"[\s、,，・/／]?(?=[#＃](?!\d+\b)\w)")


def split_phrases(line: str) -> list[str]:
    """The bare phrases of a line, which has several if they are hashtags or each in brackets.

    With its sign or brackets, a phrase would miss every post that writes it another way.
    """
    line = line.strip().removeprefix("**").removesuffix("**")  # bold, in a list from a chat
    boundary = _BEFORE_NEXT_HASHTAG if line.startswith(("#", "＃")) else _BEFORE_HASHTAG
    *earlier, last = boundary.split(line)
    parts = [*(part.strip().rstrip("、,，・/／") for part in earlier), last]
    bare = [title.strip().lstrip("#＃").strip() for part in parts for title in _titles(part)]
    return list(filter(None, bare)) or [line]


def _titles(text: str) -> list[str]:
    """Brackets that are only part of a title stay, as in 『ぷっ』すま."""
    titles = _BRACKETED.findall(text)
    if titles and _BETWEEN_TITLES.fullmatch(_BRACKETED.sub("", text)):
        return [title[1:-1] for title in titles]
    return [text]
