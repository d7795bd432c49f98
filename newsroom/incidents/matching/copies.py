"""Near-copies, such as a rescue plea that is passed on with another address in it."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from classifier.grouping.clues import READ_LENGTH
from classifier.signals.places.place import Place
from classifier.text.normalise import fold_kana, readable

COPIED_WITHIN = 24 * 3600  # seconds; the same words a day later may be about something else
PRINTS = 8
SHINGLE = 5
# In letters, without the address. Two strangers may well write the same short sentence.
SHORTEST_PLEA, SHORTEST, SHORTEST_ANYWHERE = 10, 20, 50
MOST_TRIED = 8

_PLACE_MARK = "市"
_LETTER = r"[^\W_ぁ-ゖ]"
# A whole run of letters, if there is a part of an address in it.
_ADDRESS = re.compile(rf"(?<!{_LETTER}){_LETTER}*?(?:[都道府県市区町村郡\d]|丁目|番地){_LETTER}*")
_DECORATION = re.compile(r"[\W_]+|拡散希望|拡散")
_PLEA = re.compile("助けて|たすけて|救助|救出|sos")


@dataclass(frozen=True)
class Wording:
    exact: int  # the post's copy key
    shingles: frozenset[int]  # of its text without places and numbers; empty if too little is left
    places: frozenset[str]
    portable: bool  # whether it is still a copy when it names another place

    @cached_property
    def prints(self) -> list[int]:
        return [self.exact, *sorted(self.shingles)[:PRINTS]]

    def copies(self, other: "Wording") -> bool:
        if self.exact == other.exact:
            return True
        if not (self.portable and other.portable) and self.places != other.places:
            return False
        shared = len(self.shingles & other.shingles)
        shorter, longer = sorted([len(self.shingles), len(other.shingles)])
        return shared > 0 and shared >= 0.75 * shorter and shared >= 0.4 * longer


def read_wording(
    text: str, copy_key: int, places: Sequence[Place], *, life_at_risk: bool, first_hand: bool
) -> Wording:
    text = text[:READ_LENGTH]
    for place in places:
        name = text[place.start : place.end]
        text = text[: place.start] + _PLACE_MARK * len(name) + text[place.end :]
    plain = readable(text).text
    rest = _ADDRESS.sub("", plain)
    rest = fold_kana(_DECORATION.sub("", rest))
    plea = life_at_risk or bool(_PLEA.search(plain))
    starts = range(len(rest) - SHINGLE + 1)
    if len(rest) < (SHORTEST_PLEA if plea else SHORTEST):
        starts = range(0)
    shingles = frozenset([zlib.crc32(rest[at : at + SHINGLE].encode()) for at in starts])
    # Bulletins are written to a form, each about its own place.
    portable = first_hand and (plea or len(rest) >= SHORTEST_ANYWHERE)
    return Wording(copy_key, shingles, frozenset(place.name for place in places), portable)


class Originals:
    """Posts by their fingerprints."""

    def __init__(self) -> None:
        self._posts: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)

    def add(self, value: int, post: int, at: float) -> None:
        self._posts[value].append((post, at))

    def suspects(self, wording: Wording, at: float) -> list[int]:
        """The posts that it may copy, likeliest first."""
        shared: Counter[int] = Counter()
        for value in wording.prints:
            for post, posted_at in islice(reversed(self._posts.get(value, ())), 100):
                if abs(at - posted_at) <= COPIED_WITHIN:
                    shared[post] += PRINTS if value == wording.exact else 1
        return [post for post, count in shared.most_common(MOST_TRIED) if count > 1]
