"""How strongly a post belongs to an incident. The weights were set on the tuning scenarios."""

import math
from collections.abc import Collection, Mapping

from classifier.labels import Category
from classifier.signals.places.place import PlaceKind, distance_km
from newsroom.incidents.matching.clues import ROUTE_KIND, ROUTES, Clues, Spot
from newsroom.incidents.matching.profile import Profile
from newsroom.incidents.matching.subjects import SUBJECTS

JOINS = 0.55  # a post joins the incident with the highest affinity, if that reaches this
BRIDGES = 0.8  # and shows two incidents to be one if it reaches this with both

SAME_NAME, SAME_TOWN, NEARBY, ROUGHLY = 1.0, 0.8, 0.45, 0.3
APART = -1.0
MOST_FOR_WORDS = 0.8
SAME_AUTHOR = 0.7
AT_ONCE = 0.25  # fades over an eighth of the subject's patience
WIDESPREAD = 0.4
TREMOR_SECONDS = 8 * 60
LONGEST_HOURS = 48
_LINE_KM = 60  # how far apart two stations of one stopped line may be
_ROAD_KM = 20
_ACROSS_TOWNS_KM = 10
_NEXT_DOOR_KM = 1.5


def affinity(clues: Clues, profile: Profile, weights: Mapping[str, float]) -> float:
    """`weights` says how telling each of the post's words is among the current incidents."""
    nature = profile.nature
    gap = max(0, clues.at - profile.last, profile.first - clues.at)
    waited = gap / 3600 / nature.patience_hours
    span = max(clues.at, profile.last) - min(clues.at, profile.first)
    if waited > 1 or span > LONGEST_HOURS * 3600 or not (topic := _topic(clues, profile)):
        return 0
    if (place := nearness(clues.spots, profile)) == APART:
        return 0
    if not clues.spots and any(spot.stem in clues.words for spot in profile.spots):
        place = NEARBY  # a name that was too bare to be sure of, until the incident bore it out
    shared = clues.words.keys() & profile.words.keys()
    words = min(MOST_FOR_WORDS, sum(map(weights.__getitem__, shared)))
    evidence = place + words + SAME_AUTHOR * (clues.voice in profile.voices)
    evidence += AT_ONCE * math.exp(-8 * waited)
    if nature.widespread and clues.subject == profile.subject and (clues.named or place):
        evidence += _by_time_alone(clues, profile, gap)
    # Of two that fit alike, the larger is the likelier.
    return topic * evidence - waited / 2 + min(0.05, profile.posts / 400)


def could_be_one(one: Profile, other: Profile) -> bool:
    alike = one.subject == other.subject or not (one.subject and other.subject)
    return alike and one.category == other.category and nearness(one.spots, other) != APART


def nearness(spots: Collection[Spot], profile: Profile) -> float:
    """0 if either side names no place."""
    if not (spots and profile.spots):
        return 0
    reach = profile.nature.reach_km
    routes, their_routes = _routes(spots, profile), _routes(profile.spots, profile)
    on_one_route = bool(routes & their_routes)
    if on_one_route:
        reach = max(reach, _LINE_KM if profile.category == Category.RAIL else _ROAD_KM)
    elif routes and their_routes:
        return APART
    pairs = [(one, other) for one in spots for other in profile.spots]
    sites = [pair for pair in pairs if _is_site(pair[0]) and _is_site(pair[1])]
    # Two towns stay apart even if the posts also name the prefecture or the road that they share.
    best = max(_agreement(*pair, reach) for pair in sites or pairs)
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
    if subject in clues.named or profile.subjects[clues.subject] > 1:
        return 0.8
    # Sirens and cordons: the model has had to guess.
    return 0.7 if not clues.named or (profile.posts == 1 and not subject) else 0.3


def _by_time_alone(clues: Clues, profile: Profile, gap: float) -> float:
    if clues.subject == "quake":
        # A tremor is talked about for minutes, and a great quake all night.
        return 2 * WIDESPREAD * math.exp(-gap / (TREMOR_SECONDS * math.sqrt(profile.posts)))
    # Posts from nowhere in particular must not all be credited to the first town that is named.
    crowd_from_nowhere = clues.spots and not profile.spots and profile.posts > 3
    return 0 if crowd_from_nowhere else WIDESPREAD


def _routes(spots: Collection[Spot], profile: Profile) -> set[str]:
    kind = ROUTE_KIND.get(profile.category)
    return {spot.stem for spot in spots if spot.kind == kind}


def _is_site(spot: Spot) -> bool:
    return spot.kind != PlaceKind.PREFECTURE and spot.kind not in ROUTES


def _agreement(one: Spot, other: Spot, reach_km: float) -> float:
    may_meet = one.area & other.area or not (one.area and other.area)
    here, there = one.point, other.point
    km = distance_km(here, there) if here and there else None
    if reach_km >= SUBJECTS["quake"].reach_km:
        return ROUGHLY if may_meet or km is None or km <= reach_km else APART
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
