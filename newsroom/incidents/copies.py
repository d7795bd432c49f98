"""Near-copies, such as a rescue plea that is passed on with another address in it."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from classifier.signals.places.place import Place
from classifier.text.normalise import fold_kana, readable
from classifier.text.spelling import respell

READ_LENGTH = 500  # code points of a post
COPIED_WITHIN = 24 * 3600  # seconds; the same words a day later may be about something else
PRINTS = 8
SHINGLE = 5
# In letters, without the address. Two strangers may well write the same short sentence.
SHORTEST_PLEA, SHORTEST, SHORTEST_ANYWHERE = 10, 20, 50
MOST_TRIED = 8
# So many pleas in one wording, each from another address, are no coincidence.
FLOOD, FLOOD_OF_A_SHORT_PLEA = 5, 20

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
    portable: bool  # whether it may be a copy although it names another place
    is_plea: bool
    is_short: bool
    address: str  # its places and house numbers
    author: int | None

    @cached_property
    def own_prints(self) -> list[int]:
        """Those that it does not share with its lookalikes."""
        has_address = self.is_plea and self.address
        return [self.exact, zlib.crc32(self.address.encode())] if has_address else [self.exact]

    @cached_property
    def prints(self) -> list[int]:
        return [*self.own_prints, *sorted(self.shingles)[:PRINTS]]

    @property
    def flood_size(self) -> int:
        return FLOOD_OF_A_SHORT_PLEA if self.is_short else FLOOD

    def repeats(self, other: "Wording") -> bool:
        """Whether, resembling it, it is surely a copy. A plea may be of someone else in danger."""
        if not self.is_plea:
            return True
        if self.address != other.address:
            return not (self.address or self.is_short)
        same_author = self.author is not None and self.author == other.author
        same_house = any(map(str.isdigit, self.address))
        return self.exact == other.exact or same_author or same_house or not self.is_short

    def resembles(self, other: "Wording") -> bool:
        if self.exact == other.exact:
            return True
        if not (self.portable and other.portable) and self.places != other.places:
            return False
        shared = len(self.shingles & other.shingles)
        shorter, longer = sorted([len(self.shingles), len(other.shingles)])
        return shared > 0 and shared >= 0.75 * shorter and shared >= 0.4 * longer


def read_wording(
    text: str,
    copy_key: int,
    places: Sequence[Place],
    *,
    life_at_risk: bool,
    first_hand: bool,
    author: int | None = None,
) -> Wording:
    text = text[:READ_LENGTH]
    for place in places:
        name = text[place.start : place.end]
        text = text[: place.start] + _PLACE_MARK * len(name) + text[place.end :]
    plain = respell(readable(text).text)
    rest = _ADDRESS.sub("", plain)
    rest = fold_kana(_DECORATION.sub("", rest))
    plea = life_at_risk or bool(_PLEA.search(plain))
    starts = range(len(rest) - SHINGLE + 1)
    if len(rest) < (SHORTEST_PLEA if plea else SHORTEST):
        starts = range(0)
    shingles = frozenset([zlib.crc32(rest[at : at + SHINGLE].encode()) for at in starts])
    # Bulletins are written to a form, each about its own place.
    portable = first_hand and (plea or len(rest) >= SHORTEST_ANYWHERE)
    names = frozenset(place.name for place in places)
    unlisted = (run.replace(_PLACE_MARK, "") for run in _ADDRESS.findall(plain))
    return Wording(
        copy_key,
        shingles,
        names,
        portable,
        is_plea=plea and first_hand,
        is_short=len(rest) < SHORTEST,
        address=" ".join([*sorted(names), *filter(None, unlisted)]),
        author=author,
    )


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
                    shared[post] += PRINTS if value in wording.own_prints else 1
        return [post for post, count in shared.most_common(MOST_TRIED) if count > 1]
