"""What an incident's posts have said so far. Its size is bounded, however many they are."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Self

from classifier.grouping.clues import ROUTES, Clues, Spot, is_site
from classifier.grouping.subjects import SUBJECTS, UNSPECIFIED, SubjectTraits
from classifier.labels import Category
from classifier.signals.places.areas import area_of, prefectures_in
from classifier.signals.places.place import PlaceKind

MAX_WORDS, MAX_SPOTS, MAX_VOICES = 80, 16, 30
# What a relay's place counts for, against a witness's 1. A bulletin names many in passing.
HEARSAY = 0.001
_PRECISION: dict[str, float] = {PlaceKind.PREFECTURE: 0.1, PlaceKind.MUNICIPALITY: 0.6}


@dataclass(eq=False, slots=True)
class Profile:
    id: int | None = None  # of its incident, once that is stored
    handled: bool = False  # by an editor, so it is never merged away
    posts: int = 0
    first: float = math.inf
    last: float = -math.inf
    area: int = 0  # every prefecture that a witness has named
    trust: float = 0  # that of its likeliest report
    categories: dict[str, int] = field(default_factory=dict)
    subjects: dict[str, int] = field(default_factory=dict)
    spots: dict[Spot, float] = field(default_factory=dict)
    words: dict[str, int] = field(default_factory=dict)
    voices: dict[int, int] = field(default_factory=dict)
    # What most of its posts say.
    category: str = field(init=False)
    subject: str = field(init=False)
    nature: SubjectTraits = field(init=False)
    centre: Spot | None = field(init=False)  # the site that is named most

    @classmethod
    def of(cls, clues: Clues) -> Self:
        area = clues.spots[0].area if clues.spots and not clues.relayed else 0
        return cls(
            posts=1,
            first=clues.at,
            last=clues.at,
            area=area if area.bit_count() == 1 else 0,
            trust=clues.trust,
            categories={clues.category: 1},
            subjects={clues.subject: 1} if clues.subject else {},
            spots=dict.fromkeys(_scene(clues), HEARSAY if clues.relayed else 1),
            words=dict.fromkeys(clues.words, 1),
            voices={clues.voice: 1} if clues.voice else {},
        )

    def absorb(self, other: "Profile") -> None:
        """Its counters are replaced and never altered, so a shallow copy is a safe one."""
        self.posts += other.posts
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.area |= other.area
        self.trust = max(self.trust, other.trust)
        self.categories = _sum(self.categories, other.categories, len(Category))
        self.subjects = _sum(self.subjects, other.subjects, len(SUBJECTS))
        self.spots = _sum(self.spots, other.spots, MAX_SPOTS)
        self.words = _sum(self.words, other.words, MAX_WORDS)
        self.voices = _sum(self.voices, other.voices, MAX_VOICES)
        self._settle()

    def __post_init__(self) -> None:
        self._settle()

    def _settle(self) -> None:
        self.category = max(self.categories, key=self.categories.__getitem__, default="")
        agreeing = [name for name in self.subjects if SUBJECTS[name].category == self.category]
        self.subject = max(agreeing, key=self.subjects.__getitem__, default="")
        self.nature = SUBJECTS.get(self.subject, UNSPECIFIED)
        self.centre = max(filter(is_site, self.spots), key=self.spots.__getitem__, default=None)

    def main_routes(self) -> list[Spot]:
        """Without those that a post or two has named beside them."""
        routes = {spot: count for spot, count in self.spots.items() if spot.kind in ROUTES}
        most = max(routes.values(), default=0)
        return [spot for spot, count in routes.items() if 3 * count >= most]

    def whereabouts(self) -> tuple[str, int, Spot | None]:
        """The name of its place, its prefectures, and the spot that its pin stands on."""
        ranked = sorted(self._attested(), key=self._merit, reverse=True)
        if not ranked:
            return "", 0, None
        if self.nature.widespread and (wide := self._prefectures(ranked))[1:]:
            area = self.area | area_of(wide)
            pins = (spot for spot in ranked if spot.point and spot.area & area_of(wide[:1]))
            return "・".join(wide[:3]) + "ほか" * (len(wide) > 3), area, next(pins, None)
        route = next((spot for spot in ranked if spot.kind in ROUTES), None)
        site = next((spot for spot in ranked if spot.kind not in ROUTES), None)
        if route and site and site.kind == PlaceKind.PREFECTURE:
            site = None
        if route and site and self.category not in (Category.RAIL, Category.TRAFFIC):
            route = None
        named = [spot for spot in (route, site) if spot]
        area = named[-1].area or named[0].area
        points = (s for s in [*named[::-1], *ranked] if s.point and (s.area & area or not area))
        pin = next(points, None)
        if pin and pin.area and area.bit_count() > 1 and not route:
            area = pin.area  # another post has settled an ambiguous name
        if route and self.category == Category.RAIL:
            area |= route.area
        return " ".join(spot.name for spot in named), area or (pin.area if pin else 0), pin

    def _attested(self) -> list[Spot]:
        """The witnesses' places. Relays only narrow down a prefecture or a route."""
        told = [spot for spot, count in self.spots.items() if count >= 1]
        if any(map(is_site, told)):
            return told
        inside = (s for s in self.spots if is_site(s) and any(s.area & t.area for t in told))
        return list(dict.fromkeys([*told, *inside] if told else self.spots))

    def _prefectures(self, spots: list[Spot]) -> list[str]:
        """The most named first."""
        named: defaultdict[str, float] = defaultdict(float)
        for spot in spots:
            if spot.area.bit_count() == 1:
                named[prefectures_in(spot.area)[0]] += self.spots[spot]
        return sorted(named, key=named.__getitem__, reverse=True)

    def _merit(self, spot: Spot) -> float:
        named = max(1, self.spots[spot])
        return named * _PRECISION.get(spot.kind, 1) * (1 if spot.area else 0.5)

    def to_json(self) -> dict[str, Any]:
        if not self.posts:
            return {}
        counts = {name: list(getattr(self, name).items()) for name in _COUNTERS}
        return counts | {name: getattr(self, name) for name in _NUMBERS}

    @classmethod
    def from_json(cls, values: dict[str, Any], id: int, handled: bool) -> Self:
        if not values:
            return cls(id, handled)
        spots = [(Spot(*spot), count) for spot, count in values["spots"]]
        fields: dict[str, Any] = {"trust": 1} | values | {"spots": spots}
        fields.update({name: dict(fields[name]) for name in _COUNTERS})
        return cls(id, handled, **fields)


_NUMBERS = ("posts", "first", "last", "area", "trust")
_COUNTERS = ("categories", "subjects", "spots", "words", "voices")


def _scene(clues: Clues) -> list[Spot]:
    """Its first place and those that go with it. Only a quake is in far places at once."""
    if not clues.spots or (clues.subject == "quake" and not clues.relayed):
        return list(clues.spots)
    first = next(filter(is_site, clues.spots), clues.spots[0])
    return [
        spot
        for spot in clues.spots
        if spot == first
        or spot.kind in ROUTES
        or (not (clues.relayed and is_site(spot)) and (spot.area & first.area or not first.area))
    ]


def _sum(counts: dict[Any, Any], more: dict[Any, Any], limit: int) -> dict[Any, Any]:
    """Past the limit the rarest go, and of those the oldest, so that a newcomer has its chance."""
    counts = counts.copy()
    for key, count in more.items():
        counts[key] = counts.get(key, 0) + count
    if (excess := len(counts) - limit) > 0:
        for key in sorted(counts, key=counts.__getitem__)[:excess]:
            del counts[key]
    return counts
