"""What an incident's posts have said so far. Its size is bounded, however many they are."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Self

from classifier.grouping.clues import Clues
from classifier.grouping.spots import ROUTES, Agreement, Spot, agreement, consistent
from classifier.grouping.subjects import SUBJECTS, UNSPECIFIED, SubjectTraits
from classifier.labels import Category, Damage
from classifier.signals.places.areas import area_of, prefectures_in, region_name
from classifier.signals.places.place import PlaceKind

# What a relay's place counts for, against a witness's 1. A bulletin names many in passing.
HEARSAY = 0.001
_PRECISION: dict[str, float] = {PlaceKind.PREFECTURE: 0.1, PlaceKind.MUNICIPALITY: 0.6}
# Each counter, and how many keys it keeps.
_COUNTERS = {
    "categories": len(Category),
    "subjects": len(SUBJECTS),
    "damage": len(Damage),
    "words": 80,
    "topics": 10,
    "spots": 16,
    "mentioned": 4,
    "likely": 6,
}
_OF_SPOTS = ("spots", "mentioned", "likely")
_VALUES = (
    *("posts", "relays", "first", "last", "area", "trust", "grade"),
    *("life_at_risk", "plea", "address"),
)


@dataclass(eq=False, slots=True)
class Profile:
    """A single post has one too. Fields named as in `Clues` sum up those of its posts."""

    id: int | None = None  # of its incident, once that is stored
    handled: bool = False  # by an editor, so it is never merged away
    confirmed: bool = False  # its place is an editor's word
    apart_from: tuple[int, ...] = ()  # the incidents that editors say are not this one
    posts: int = 0
    relays: int = 0
    first: float = math.inf
    last: float = -math.inf
    area: int = 0  # every prefecture that a witness has named
    trust: float = 0
    grade: int = 0
    life_at_risk: bool = False
    plea: bool = False
    address: str = ""
    categories: dict[str, int] = field(default_factory=dict)
    subjects: dict[str, int] = field(default_factory=dict)
    damage: dict[str, int] = field(default_factory=dict)
    words: dict[str, int] = field(default_factory=dict)
    topics: dict[str, float] = field(default_factory=dict)
    spots: dict[Spot, float] = field(default_factory=dict)
    mentioned: dict[Spot, int] = field(default_factory=dict)
    likely: dict[Spot, int] = field(default_factory=dict)
    # What most of its posts say.
    category: str = field(init=False)
    subject: str = field(init=False)
    nature: SubjectTraits = field(init=False)
    scene: list[Spot] = field(init=False)  # its most named place, and those that go with that
    routes: list[Spot] = field(init=False)  # without those that only a post or two has named

    @classmethod
    def of(cls, clues: Clues) -> Self:
        area = clues.spots[0].area if clues.spots and not clues.relayed else 0
        return cls(
            posts=1,
            relays=int(clues.relayed),
            first=clues.at,
            last=clues.at,
            area=area if area.bit_count() == 1 else 0,
            trust=clues.trust,
            grade=clues.grade,
            life_at_risk=clues.life_at_risk,
            plea=clues.plea,
            address=clues.address,
            categories={clues.category: 1},
            subjects={clues.subject: 1} if clues.subject else {},
            damage=dict.fromkeys(clues.damage, 1),
            words=dict.fromkeys(clues.words, 1),
            topics=dict(clues.topics),
            spots=dict.fromkeys(clues.spots, HEARSAY if clues.relayed else 1),
            mentioned=dict.fromkeys(clues.mentioned, 1),
            likely=dict.fromkeys(clues.likely, 1),
        )

    def absorb(self, other: "Profile") -> None:
        """Its counters are replaced and never altered, so a shallow copy is a safe one."""
        self.posts += other.posts
        self.relays += other.relays
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.area |= other.area
        self.trust, self.grade = max(self.trust, other.trust), max(self.grade, other.grade)
        self.life_at_risk |= other.life_at_risk
        self.plea |= other.plea
        self.address = self.address or other.address
        for name, limit in _COUNTERS.items():
            if more := getattr(other, name):
                setattr(self, name, _sum(getattr(self, name), more, limit))
        self._settle()

    def __post_init__(self) -> None:
        self._settle()

    def _settle(self) -> None:
        votes = {
            name: count
            for name, count in self.subjects.items()
            if not (self.life_at_risk and SUBJECTS[name].widespread)
        }
        self.subject = max(votes, key=votes.__getitem__, default="")
        self.nature = SUBJECTS.get(self.subject, UNSPECIFIED)
        usual = max(self.categories, key=self.categories.__getitem__, default="")
        self.category = self.nature.category if self.subject else usual
        ranked = sorted(self.spots, key=self.spots.__getitem__, reverse=True)
        self.scene = consistent(spot for spot in ranked if spot.kind not in ROUTES)
        routes = [spot for spot in ranked if spot.kind in ROUTES]
        self.routes = [spot for spot in routes if 3 * self.spots[spot] >= self.spots[routes[0]]]

    def likely_place(self) -> str:
        """What most of the weak evidence agrees on. Empty if it differs."""
        hints = Counter(self.likely) + Counter(self.mentioned)

        def support(spot: Spot) -> int:
            return sum(n for each, n in hints.items() if agreement(spot, each) > Agreement.UNKNOWN)

        best = max(hints, key=lambda s: (support(s), hints[s], s.is_site), default=None)
        return best.name if best and 2 * support(best) > hints.total() else ""

    def whereabouts(self) -> tuple[str, int, Spot | None]:
        """The name of its place, its prefectures, and the spot that its pin stands on."""
        ranked = sorted(self._attested(), key=self._merit, reverse=True)
        if not ranked:
            return "", 0, None
        if self.nature.widespread and (wide := self._prefectures(ranked))[1:]:
            area = self.area | area_of(wide)
            pins = (spot for spot in ranked if spot.point and spot.area & area_of(wide[:1]))
            return region_name(wide), area, next(pins, None)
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
        return " ".join(spot.full_name for spot in named), area or (pin.area if pin else 0), pin

    def _attested(self) -> list[Spot]:
        """The witnesses' places. Relays only narrow down a prefecture or a route."""
        spots = [spot for spot in self.spots if self._counts_as_its_place(spot)]
        told = [spot for spot in spots if self.spots[spot] >= 1]
        if any(spot.is_site for spot in told):
            return told
        inside = (s for s in spots if s.is_site and any(s.area & t.area for t in told))
        return list(dict.fromkeys([*told, *inside] if told else spots))

    def _counts_as_its_place(self, spot: Spot) -> bool:
        return self.nature.widespread or spot.kind in ROUTES or spot in self.scene

    def _prefectures(self, spots: list[Spot]) -> list[str]:
        """The most named first."""
        named: defaultdict[str, float] = defaultdict(float)
        for spot in spots:
            if spot.area.bit_count() == 1:
                named[prefectures_in(spot.area)[0]] += self.spots.get(spot, 1)
        return sorted(named, key=named.__getitem__, reverse=True)

    def _merit(self, spot: Spot) -> float:
        named = max(1, self.spots.get(spot, 1))
        settled = spot.area.bit_count() == 1 or not spot.is_site
        return named * _PRECISION.get(spot.kind, 1) * (1 if settled else 0.2)

    def to_json(self) -> dict[str, Any]:
        if not self.posts:
            return {}
        counts = {name: list(getattr(self, name).items()) for name in _COUNTERS}
        return counts | {name: getattr(self, name) for name in _VALUES}

    @classmethod
    def from_json(cls, values: dict[str, Any], id: int) -> Self:
        """What an earlier version did not store is left at its default."""
        fields: dict[str, Any] = {name: values[name] for name in _VALUES if name in values}
        for name in _COUNTERS.keys() & values.keys():
            fields[name] = {Spot(*k) if name in _OF_SPOTS else k: n for k, n in values[name]}
        return cls(id, **fields)


def _sum(counts: dict[Any, Any], more: dict[Any, Any], limit: int) -> dict[Any, Any]:
    """Past the limit the rarest go, and of those the oldest, so that a newcomer has its chance."""
    counts = counts.copy()
    for key, count in more.items():
        counts[key] = round(counts.get(key, 0) + count, 3)
    if (excess := len(counts) - limit) > 0:
        for key in sorted(counts, key=counts.__getitem__)[:excess]:
            del counts[key]
    return counts
