"""What a post gives away about its incident: what, where, when and in which words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from classifier.labels import Category
from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Place, PlaceKind, Point
from classifier.text.normalise import searchable
from classifier.text.tokens import words
from newsroom.incidents.matching.subjects import FREQUENT, SUBJECTS, USUAL, cues_in, is_cue

READ_LENGTH = 500  # code points of a post
MAX_SPOTS = 4
ROUTES = {PlaceKind.LINE, PlaceKind.ROAD, PlaceKind.RIVER}
ROUTE_KIND: dict[str, str] = {Category.RAIL: PlaceKind.LINE, Category.TRAFFIC: PlaceKind.ROAD}
# How much a word that a post shares with an incident says, from one letter up.
BY_LENGTH = (0.1, 0.35, 0.45)
RARE_CUE = 0.55

_SUFFIX = re.compile("(?<=..)[駅府県市区町村線]$|^JR")
_NOUN = re.compile("[一-龥々ァ-ヶ][一-龥々ァ-ヶー]*")
_EVERYDAY = re.compile(
    "[今人中前方家音外目時分上下気私俺僕車道店駅線台]|近く|近所|自分|今日|付近|周辺|情報|発生|現在"
    "|大丈夫|マジ|会社|職場|本当|場所|現場|影響|原因|速報|ニュース|注意|全部|全然|時間|警[察官]"
    "|救急車?|消防車?|パトカー|サイレン|確認|駅前|方面|状態|最悪|完全|無理|心配|無事"
)


class Spot(NamedTuple):
    """As much of a `Place` as matching needs."""

    name: str
    kind: str
    area: int
    municipality: str
    lat: float | None
    lon: float | None

    @classmethod
    def of(cls, place: Place) -> Self:
        area = area_of(place.prefectures)
        return cls(place.name, place.kind, area, place.municipality, place.lat, place.lon)

    @property
    def point(self) -> Point | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)

    @property
    def stem(self) -> str:
        """The same for 中野, 中野駅 and 中野区."""
        return _SUFFIX.sub("", self.name)


@dataclass(frozen=True, slots=True)
class Clues:
    at: float  # seconds
    category: str
    subject: str  # empty if neither its words nor its category tell
    named: tuple[str, ...]  # the subjects that its words name
    spots: tuple[Spot, ...]
    words: dict[str, float]
    voice: int | None


def read_clues(
    text: str,
    at: float,
    category: str,
    places: Sequence[Place] = (),
    *,
    voice: int | None = None,
    life_at_risk: bool = False,
    category_is_certain: bool = False,
) -> Clues:
    normalised = searchable(text[:READ_LENGTH]).text
    cues = cues_in(normalised)
    named = list(dict.fromkeys(cues.values()))
    if any(ROUTE_KIND.get(category) == place.kind for place in places):
        named.append(USUAL[Category(category)])  # a line bears out `rail`, and a road `traffic`
    subject = _subject(category, named, life_at_risk, category_is_certain)
    if subject:
        category = SUBJECTS[subject].category
    spots = tuple(map(Spot.of, places[:MAX_SPOTS]))
    rare = {cue: RARE_CUE for cue, name in cues.items() if name not in FREQUENT}
    found = _words(normalised, spots) | rare
    return Clues(at, category, subject, tuple(named), spots, found, voice)


def _subject(category: str, named: list[str], life_at_risk: bool, certain: bool) -> str:
    if category == Category.QUAKE and "eruption" not in named:
        # The labels let the cause win, but a quake's fires and pleas are stories of their own.
        if "fire" in named:
            return "fire"
        if life_at_risk:
            return "rescue"
    agreeing = [name for name in named if SUBJECTS[name].category == category]
    if agreeing:
        return "eruption" if "eruption" in agreeing else agreeing[0]
    if named and not certain:  # its words know better than a model that none of them bears out
        return named[0]
    return USUAL.get(Category(category), "rescue" if life_at_risk and not certain else "")


def _words(text: str, spots: Sequence[Spot]) -> dict[str, float]:
    """Words and word pairs without hiragana: its nouns, at a fraction of the cost of tagging."""
    found, previous = [], ""
    for word in words(text):
        word = word if _NOUN.fullmatch(word) else ""
        found += [word, previous + word] if word and previous else [word]
        previous = word
    prefectures = " ".join(spot.name for spot in spots if spot.kind == PlaceKind.PREFECTURE)
    return {
        word: BY_LENGTH[min(len(word), len(BY_LENGTH)) - 1]
        for word in found
        if not (word in prefectures or _EVERYDAY.fullmatch(word) or is_cue(word))
    }
