"""How strongly a post belongs to an incident. The weights were set on the tuning scenarios."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import product

from classifier.grouping.clues import ROUTE_KIND, ROUTES, Clues, Spot, is_site
from classifier.grouping.profile import Profile
from classifier.grouping.subjects import SUBJECTS
from classifier.labels import Category
from classifier.signals.places.place import PlaceKind, distance_km

JOINS = 0.5  # a post joins the incident with the highest affinity, if that reaches this
BRIDGES = 0.8  # and shows two incidents to be one if it reaches this with both

SAME_NAME, SAME_TOWN, NEARBY, ROUGHLY = 1.0, 0.8, 0.45, 0.3
APART = -1.0
MOST_FOR_WORDS = 0.8
SAME_AUTHOR = 0.7
AT_ONCE = 0.25  # fades over an eighth of the subject's patience
WIDESPREAD = 0.4
TREMOR_SECONDS = 5 * 60
AFTERSHOCK_LASTS = 6  # times as long: 余震 and また揺れた refer back
LEAST_TRUST = 0.3
CROWD = 30  # posts, from which on an incident is what everyone is talking about
FEW = 3  # posts
MANY_AT_ONCE = 3  # incidents of one subject
SPREAD = 3  # times its reach: how far from its centre an outage or a flood may be told of
LONGEST_HOURS = 48
_LINE_KM = 60  # how far apart two stations of one stopped line may be
_ROAD_KM = 20
_ACROSS_TOWNS_KM = 10
_NEXT_DOOR_KM = 1.5


def affinities(clues: Clues, profiles: Iterable[Profile]) -> list[tuple[float, Profile]]:
    """With those of the incidents that its subject, time and place do not rule out."""
    possible = []
    for profile in profiles:
        if not (topic := _topic(clues, profile)):
            continue
        gap = max(0, clues.at - profile.last, profile.first - clues.at)
        if gap > 3600 * profile.nature.patience_hours:
            continue
        if max(clues.at - profile.first, profile.last - clues.at) > LONGEST_HOURS * 3600:
            continue
        if (place := nearness(clues.spots, profile)) != APART:
            possible.append((profile, gap, topic, place, clues.words.keys() & profile.words.keys()))
    if not clues.spots and clues.subject and SUBJECTS[clues.subject].is_regional:
        rivals = {p for p, *_ in possible if p.spots and p.subject == clues.subject}
        if len(rivals) >= MANY_AT_ONCE:  # it could be from any of them, or from somewhere else
            possible = [f for f in possible if not f[0].spots or clues.voice in f[0].voices]
    # A word tells the less, the more of them have it.
    holders = Counter(word for *_, shared in possible for word in shared)
    weights = {word: clues.words[word] / math.sqrt(count) for word, count in holders.items()}
    return [
        (
            _affinity(clues, profile, gap, topic, place, sum(map(weights.__getitem__, shared))),
            profile,
        )
        for profile, gap, topic, place, shared in possible
    ]


def _affinity(
    clues: Clues, profile: Profile, gap: float, topic: float, place: float, words: float
) -> float:
    waited = gap / 3600 / profile.nature.patience_hours
    if words and not clues.spots and any(spot.stem in clues.words for spot in profile.spots):
        place = NEARBY  # a name that was too bare to be sure of, until the incident bore it out
    hints = min(MOST_FOR_WORDS, words) + AT_ONCE * math.exp(-8 * waited)
    if profile.nature.widespread and clues.subject == profile.subject and (clues.named or place):
        hints += _by_time_alone(clues, profile, gap)
    if not place:
        hints *= _trust(clues, profile)
    evidence = place + hints + SAME_AUTHOR * (clues.voice in profile.voices)
    # Of two that fit alike, the larger is the likelier.
    return topic * evidence - waited / 2 + min(0.05, profile.posts / 400)


def _trust(clues: Clues, profile: Profile) -> float:
    """With no place in common, either side may be a stray that the model half believed."""
    if profile.posts >= CROWD:
        return 1
    return min(1, LEAST_TRUST + min(clues.trust, profile.trust))


def could_be_one(one: Profile, other: Profile) -> bool:
    alike = one.subject == other.subject or not (one.subject and other.subject)
    if one.nature.is_regional and one.area and other.area:
        alike = alike and bool(one.area & other.area)
    apart = APART in (nearness(one.spots, other), nearness(other.spots, one))
    return alike and one.category == other.category and not apart


def nearness(spots: Collection[Spot], profile: Profile) -> float:
    """0 if either side names no place."""
    if not (spots and profile.spots):
        # Posts from nowhere in particular must not all be credited to the first town that is named.
        return APART if spots and _is_from_nowhere(profile, CROWD // 3) else 0
    reach = profile.nature.reach_km
    if reach >= SUBJECTS["quake"].reach_km:
        felt = any(_within(one, other, reach) for one in spots for other in profile.spots)
        return ROUGHLY if felt else APART
    if profile.nature.is_regional and _is_beyond(spots, profile):
        return APART
    routes = _routes(spots, profile)
    their_routes = _routes(profile.main_routes(), profile) if routes else []
    # 阪急 may be any of its lines.
    on_one_route = any(a.startswith(b) or b.startswith(a) for a in routes for b in their_routes)
    if on_one_route:
        reach = max(reach, _LINE_KM if profile.category == Category.RAIL else _ROAD_KM)
    elif routes and their_routes:
        return APART
    ours, theirs = list(filter(is_site, spots)), list(filter(is_site, profile.spots))
    pairs = product(ours, theirs) if ours and theirs else product(spots, profile.spots)
    # Two towns stay apart even if the posts also name the prefecture or the road that they share.
    best = max(_agreement(one, other, reach) for one, other in pairs)
    if on_one_route and (best != APART or profile.category == Category.RAIL):
        return SAME_NAME
    return best


def _topic(clues: Clues, profile: Profile) -> float:
    subject = profile.subject
    if (subject == "quake") != (clues.subject == "quake"):
        return 0.5 if not clues.named and clues.subject != "rescue" else 0
    if clues.category == profile.category:
        alike = clues.subject == subject or not (clues.subject and subject)
        return 1 if alike or subject in clues.named else 0.4
    if subject in clues.named or profile.subjects.get(clues.subject, 0) > 1:
        return 0.8
    # Sirens and cordons: the model has had to guess.
    return 0.7 if not clues.named or (profile.posts == 1 and not subject) else 0.3


def _by_time_alone(clues: Clues, profile: Profile, gap: float) -> float:
    if clues.subject == "quake":
        # A tremor is talked about for minutes, and a great quake all night.
        lasts = TREMOR_SECONDS * math.sqrt(profile.posts)
        return (
            2 * WIDESPREAD * math.exp(-gap / lasts / (AFTERSHOCK_LASTS if clues.aftershock else 1))
        )
    return 0 if clues.spots and _is_from_nowhere(profile, FEW) else WIDESPREAD


def _is_from_nowhere(profile: Profile, posts: int) -> bool:
    return profile.nature.is_regional and not profile.spots and profile.posts > posts


def _routes(spots: Collection[Spot], profile: Profile) -> list[str]:
    kind = ROUTE_KIND.get(profile.category)
    return [spot.stem for spot in spots if spot.kind == kind] if kind else []


def _is_beyond(spots: Collection[Spot], profile: Profile) -> bool:
    """Or else each town would bring in the next, and one outage would cross the country."""
    first, centre = next(iter(spots)), profile.centre
    next_door = profile.nature.reach_km
    may_meet = first.area & profile.area or not (first.area and profile.area)
    if centre and is_site(first) and first.point and centre.point:
        return distance_km(first.point, centre.point) > next_door * (SPREAD if may_meet else 1)
    return not may_meet


def _within(one: Spot, other: Spot, km: float) -> bool:
    here, there = one.point, other.point
    if one.area & other.area or not (one.area and other.area and here and there):
        return True
    return distance_km(here, there) <= km


@lru_cache(maxsize=20_000)
def _agreement(one: Spot, other: Spot, reach_km: float) -> float:
    may_meet = one.area & other.area or not (one.area and other.area)
    here, there = one.point, other.point
    km = distance_km(here, there) if here and there else None
    if PlaceKind.PREFECTURE in (one.kind, other.kind):
        # 広島 is read as the prefecture, and mostly means the city.
        namesakes = one.name.startswith(other.stem) or other.name.startswith(one.stem)
        return APART if not may_meet else NEARBY if namesakes else ROUGHLY
    if may_meet and one.stem == other.stem:
        return SAME_TOWN if one.kind == other.kind == PlaceKind.MUNICIPALITY else SAME_NAME
    if one.kind in ROUTES or other.kind in ROUTES:
        return ROUGHLY / 2 if may_meet else APART
    if may_meet and one.municipality and other.municipality:
        wider, narrower = sorted([one, other], key=lambda spot: len(spot.municipality))
        if narrower.municipality.startswith(wider.municipality):
            whole_town = wider.kind == PlaceKind.MUNICIPALITY or (
                narrower.kind == PlaceKind.MUNICIPALITY
                and narrower.municipality == wider.municipality
            )
            if whole_town:
                return SAME_TOWN
            if km is None or km <= reach_km:
                return NEARBY
    if km is None:
        return 0 if may_meet else APART
    if km > reach_km:
        return APART
    if reach_km >= _ACROSS_TOWNS_KM:
        return NEARBY
    # Town halls are close in a city, and that makes no two fires one.
    if one.kind == other.kind == PlaceKind.MUNICIPALITY:
        return APART
    return NEARBY if km <= _NEXT_DOOR_KM else ROUGHLY / 2
