"""What an incident's posts have said so far. Its size is bounded, however many they are."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from classifier.labels import Category
from classifier.signals.places.areas import area_of, prefectures_in
from classifier.signals.places.place import PlaceKind
from newsroom.incidents.matching.clues import ROUTES, Clues, Spot
from newsroom.incidents.matching.subjects import SUBJECTS, UNSPECIFIED, Subject

MAX_WORDS, MAX_SPOTS, MAX_VOICES = 80, 16, 30
_PRECISION: dict[str, float] = {PlaceKind.PREFECTURE: 0.1, PlaceKind.MUNICIPALITY: 0.6}


@dataclass(eq=False, slots=True)
class Profile:
    id: int | None = None  # of its incident, once that is stored
    handled: bool = False  # by an editor, so it is never merged away
    posts: int = 0
    first: float = math.inf
    last: float = -math.inf
    area: int = 0  # every prefecture that a post has named
    categories: Counter[str] = field(default_factory=Counter)
    subjects: Counter[str] = field(default_factory=Counter)
    spots: Counter[Spot] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    voices: Counter[int] = field(default_factory=Counter)
    # What most of its posts say.
    category: str = field(init=False)
    subject: str = field(init=False)
    nature: Subject = field(init=False)

    @classmethod
    def of(cls, clues: Clues) -> Self:
        area = clues.spots[0].area if clues.spots else 0
        return cls(
            posts=1,
            first=clues.at,
            last=clues.at,
            area=area if area.bit_count() == 1 else 0,
            categories=Counter([clues.category]),
            subjects=Counter([clues.subject] if clues.subject else []),
            spots=Counter(clues.spots),
            words=Counter(list(clues.words)),
            voices=Counter([clues.voice] if clues.voice else []),
        )

    def absorb(self, other: "Profile") -> None:
        self.posts += other.posts
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.area |= other.area
        self.categories.update(other.categories)
        self.subjects.update(other.subjects)
        _add(self.spots, other.spots, MAX_SPOTS)
        _add(self.words, other.words, MAX_WORDS)
        _add(self.voices, other.voices, MAX_VOICES)
        self._settle()

    def __post_init__(self) -> None:
        self._settle()

    def _settle(self) -> None:
        self.category = max(self.categories, key=self.categories.__getitem__, default="")
        agreeing = [name for name in self.subjects if SUBJECTS[name].category == self.category]
        self.subject = max(agreeing, key=self.subjects.__getitem__, default="")
        self.nature = SUBJECTS.get(self.subject, UNSPECIFIED)

    def whereabouts(self) -> tuple[str, int, Spot | None]:
        """The name of its place, its prefectures, and the spot that its pin stands on."""
        ranked = sorted(self.spots, key=self._merit, reverse=True)
        if not ranked:
            return "", 0, None
        if self.nature.widespread and (wide := self._prefectures())[1:]:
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

    def _prefectures(self) -> list[str]:
        """The most named first."""
        named: Counter[str] = Counter()
        for spot, count in self.spots.items():
            if spot.area.bit_count() == 1:
                named[prefectures_in(spot.area)[0]] += count
        return [name for name, _ in named.most_common()]

    def _merit(self, spot: Spot) -> float:
        return self.spots[spot] * _PRECISION.get(spot.kind, 1) * (1 if spot.area else 0.5)

    def to_json(self) -> dict[str, Any]:
        if not self.posts:
            return {}
        counts = {name: list(getattr(self, name).items()) for name in _COUNTERS}
        return counts | {name: getattr(self, name) for name in ("posts", "first", "last", "area")}

    @classmethod
    def from_json(cls, values: dict[str, Any], id: int, handled: bool) -> Self:
        if not values:
            return cls(id, handled)
        spots = [(Spot(*spot), count) for spot, count in values["spots"]]
        fields: dict[str, Any] = values | {"spots": spots}
        fields.update({name: Counter(dict(fields[name])) for name in _COUNTERS})
        return cls(id, handled, **fields)


_COUNTERS = ("categories", "subjects", "spots", "words", "voices")


def _add(counts: Counter[Any], more: Counter[Any], limit: int) -> None:
    """Past the limit the rarest go, and of those the oldest, so that a newcomer has its chance."""
    counts.update(more)
    if (excess := len(counts) - limit) > 0:
        for key in sorted(counts, key=counts.__getitem__)[:excess]:
            del counts[key]
