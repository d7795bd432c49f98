"""What a post gives away about its incident: what, where, when and in which words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from classifier.grouping.subjects import (
    FREQUENT,
    GROUPED_AS,
    SUBJECTS,
    USUAL,
    cues_in,
    subject_of,
)
from classifier.labels import Category
from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Place, PlaceKind, Point
from classifier.text.normalise import searchable
from classifier.text.tokens import words

READ_LENGTH = 500  # code points of a post
MAX_SPOTS = 4
ROUTES = {PlaceKind.LINE, PlaceKind.ROAD, PlaceKind.RIVER}
_SITES = set(PlaceKind) - ROUTES - {PlaceKind.PREFECTURE}
ROUTE_KIND: dict[str, str] = {Category.RAIL: PlaceKind.LINE, Category.TRAFFIC: PlaceKind.ROAD}
# How much a word that a post shares with an incident says, from one letter up.
BY_LENGTH = (0.1, 0.35, 0.45)
RARE_CUE = 0.55

_SUFFIX = re.compile("(?<=..)[駅府県市区町村線]$|^JR")
# A run of kanji and katakana, and the kana after it if that is no particle: 電車止|ま.
_RUN = re.compile("([一-龥々ァ-ヶ][一-龥々ァ-ヶー]*)((?![のがはをにでともへやかだなじ])[ぁ-ゖ])?")
# Named as a way round or a direction, and not as where it happened.
_WAY_ROUND = re.compile(
    "[にでへ](?:振り?替|迂回|帰[るろり]|乗り?換|逃げ)|経由|は(?:通常|平常|動いて[るま])"
)
_DIRECTION = re.compile("方面|行き?(?![くっけか])")
_BULLETIN = re.compile("^【|震源|発表|によると|速報|警報|ニュース")
_AGAIN = re.compile("余震|また(?:地震|揺れ|ゆれ)")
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
        return _stem(self.name)


def is_site(spot: Spot) -> bool:
    return spot.kind in _SITES


@dataclass(frozen=True, slots=True)
class Clues:
    at: float  # seconds
    category: str
    subject: str  # empty if neither its words nor its category tell
    named: tuple[str, ...]  # the subjects that its words name
    spots: tuple[Spot, ...]
    words: dict[str, float]
    voice: int | None
    trust: float = 1  # the score: how likely it is to be a report at all
    relayed: bool = False  # a relay or a denial
    aftershock: bool = False


def read_clues(
    text: str,
    at: float,
    category: str,
    places: Sequence[Place] = (),
    *,
    model_subject: str = "",
    voice: int | None = None,
    life_at_risk: bool = False,
    category_is_certain: bool = False,
    score: float = 1,
    relayed: bool = False,
) -> Clues:
    normalised = searchable(text[:READ_LENGTH]).text
    cues = cues_in(normalised)
    named = list(dict.fromkeys(cues.values()))
    if any(ROUTE_KIND.get(category) == place.kind for place in places):
        named.append(USUAL[Category(category)])  # a line bears out `rail`, and a road `traffic`
    subject = _subject(category, named, life_at_risk, category_is_certain)
    if judged := GROUPED_AS.get(model_subject, model_subject):
        overruled = category_is_certain and SUBJECTS[judged].category != category
        # A quake's fires and pleas stay incidents of their own.
        if not (overruled or (judged == "quake" and subject in ("fire", "rescue"))):
            subject = judged
    if subject:
        category = SUBJECTS[subject].category
    spots = tuple(map(Spot.of, _scenes(places, text)[:MAX_SPOTS]))
    rare = {cue: RARE_CUE for cue, name in cues.items() if name not in FREQUENT}
    found = _words(normalised, spots) | rare
    if relayed and _BULLETIN.search(normalised):
        score = 1  # a relay scores low however sound it is
    again = subject == "quake" and bool(_AGAIN.search(normalised))
    return Clues(at, category, subject, tuple(named), spots, found, voice, score, relayed, again)


def _scenes(places: Sequence[Place], text: str) -> list[Place]:
    """Without those that are named in passing. A geotag has no span."""
    places = [p for p in places if not (p.end and _WAY_ROUND.match(text, p.end))]
    return [p for p in places if not (p.end and _DIRECTION.match(text, p.end))] or places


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
    found: dict[str, float] = {}
    for run, kana in _RUN.findall(text):
        found.update(_words_of_run(run, bool(kana)))
    for spot in spots:
        if spot.kind == PlaceKind.PREFECTURE:
            found = {word: weight for word, weight in found.items() if word not in spot.name}
    return found


@lru_cache(maxsize=20_000)
def _words_of_run(run: str, inflects: bool) -> dict[str, float]:
    parts = words(run) if len(run) > 2 or inflects else [run]
    if inflects and len(parts[-1]) == 1:
        parts.pop()  # the stem of a verb
    return {
        word: BY_LENGTH[min(len(word), len(BY_LENGTH)) - 1]
        for word in (*parts, *map("".join, pairwise(parts)))
        if not (_EVERYDAY.fullmatch(word) or subject_of(word))
    }


@lru_cache(maxsize=10_000)
def _stem(name: str) -> str:
    return _SUFFIX.sub("", name)
