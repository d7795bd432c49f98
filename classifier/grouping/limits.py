"""What is never one incident, whatever the network says."""

from collections.abc import Sequence
from itertools import product

from classifier.grouping.profile import Profile
from classifier.grouping.spots import Agreement, Spot, agreement, best_agreement, is_one_route
from classifier.grouping.subjects import FAR_KM, LONGEST_HOURS, RESCUES
from classifier.labels import Category
from classifier.signals.places.place import PlaceKind

SPREAD = 3  # times its reach: how far from its centre an outage or a flood may be told of
ALONG_A_ROAD_KM = 20
ESTABLISHED = 10  # posts

_ROUTE_KIND: dict[str, str] = {Category.RAIL: PlaceKind.LINE, Category.TRAFFIC: PlaceKind.ROAD}


def may_join(post: Profile, incident: Profile, *, same_author: bool = False) -> bool:
    """`same_author`: the post's author last wrote about this incident."""
    if _times_differ(post, incident) or subjects_differ(post, incident):
        return False
    if places_differ(post, incident, strictly=incident.confirmed):
        return False
    return same_author or not (
        _are_two_rescues(post, incident)
        or _would_misplace(post, incident)
        or _would_bury_a_rescue(post, incident)
    )


def may_merge(one: Profile, other: Profile) -> bool:
    """Whether the grouping may merge two incidents by itself."""
    return may_suggest(one, other) and not (
        (one.handled and other.handled)
        or places_differ(one, other, strictly=True, centres=True)
        or _would_misplace(one, other)
        or _would_misplace(other, one)
        or _would_bury_a_rescue(one, other)
        or _would_bury_a_rescue(other, one)
    )


def may_suggest(one: Profile, other: Profile) -> bool:
    return not (
        other.id in one.apart_from
        or one.id in other.apart_from
        or _times_differ(one, other)
        or subjects_differ(one, other)
        or places_differ(one, other)
        or _are_two_rescues(one, other)
    )


def gap_between(one: Profile, other: Profile) -> float:
    """In seconds; 0 if they overlap."""
    return max(0, one.first - other.last, other.first - one.last)


def _times_differ(one: Profile, other: Profile) -> bool:
    span = max(one.last, other.last) - min(one.first, other.first)
    silent = gap_between(one, other) > 3600 * other.nature.patience_hours
    return silent or span > 3600 * LONGEST_HOURS


def subjects_differ(one: Profile, other: Profile) -> bool:
    """A quake or an outage would otherwise swallow the rescues and fires of its hour."""
    for wide, rest in ((one, other), (other, one)):
        if wide.nature.widespread and (
            rest.life_at_risk
            or (wide.posts >= ESTABLISHED and rest.subject not in ("", wide.subject))
        ):
            return True
    return False


def _are_two_rescues(one: Profile, other: Profile) -> bool:
    if not (one.life_at_risk and other.life_at_risk):
        return False
    if one.plea and other.plea:
        return not (one.address == other.address and "-" in one.address)  # one house
    addresses = one.address.split("-"), other.address.split("-")
    return bool(one.address and other.address) and any(map(str.__ne__, *addresses))


def _would_bury_a_rescue(one: Profile, other: Profile) -> bool:
    """A rescue joins no fire or crash, and those join it only from its own town."""

    def is_rescue(side: Profile) -> bool:
        return side.life_at_risk and side.subject in RESCUES

    if is_rescue(one):
        return other.subject not in ("", *RESCUES)
    is_unrelated = is_rescue(other) and one.subject not in ("", *RESCUES)
    return is_unrelated and best_agreement(one.spots, other.spots) < Agreement.TOWN


def _would_misplace(one: Profile, other: Profile) -> bool:
    """A plea gets no place by a guess, and a crowd from nowhere none by a single post."""
    if one.plea or (other.plea and one.spots and not other.spots):
        return best_agreement(one.spots, other.spots) < Agreement.TOWN
    from_nowhere = other.nature.is_regional and other.posts >= ESTABLISHED and not other.spots
    return from_nowhere and bool(one.spots)


def places_differ(
    one: Profile, other: Profile, *, strictly: bool = False, centres: bool = False
) -> bool:
    """`strictly`, the next town differs even for a flood, and places named in passing count.

    With `centres`, only a flood's most named place counts, and not all that it has reached.
    """
    ours, theirs = (
        [*side.scene, *side.routes] or (list(side.mentioned) if strictly else [])
        for side in (one, other)
    )
    if not (ours and theirs):
        return False
    # An unexplained post is measured as the other side would be.
    natures = [side.nature for side in (one, other) if side.subject] or [one.nature]
    nature = min(natures, key=lambda nature: nature.reach_km)
    if nature.reach_km >= FAR_KM:
        pairs = product(one.spots or ours, other.spots or theirs)
        return not any(a.may_meet(b) or _within(a, b, nature.reach_km) for a, b in pairs)
    if nature.widespread and not strictly:
        return _is_beyond(_centre(ours), _centre(theirs), other, nature.reach_km)
    # An editor may have merged two places into one incident.
    if (nature.widespread or other.handled) and not centres:
        towns = [spot for spot in other.spots if spot.is_site]
        if best_agreement([_centre(ours)], towns) >= Agreement.TOWN:
            return False
    kinds = {_ROUTE_KIND.get(side.category) for side in (one, other) if side.subject}
    if len(kinds) == 1 and (differ := _routes_differ(one, other, kinds.pop())) is not None:
        return differ
    if not (one.spots and other.spots):
        return best_agreement(ours, theirs) == Agreement.CONFLICT
    return _scenes_conflict(list(product(ours, theirs)))


def _scenes_conflict(pairs: Sequence[tuple[Spot, Spot]]) -> bool:
    """Where both name one town, a station whose town is not known cannot part them."""
    if any(a.municipality and a.municipality == b.municipality for a, b in pairs):
        pairs = [(a, b) for a, b in pairs if a.municipality and b.municipality]
    return any(agreement(a, b) == Agreement.CONFLICT for a, b in pairs)


def _is_beyond(spot: Spot, centre: Spot, other: Profile, reach_km: float) -> bool:
    """The centre counts too, or each town would bring in the next across the country."""
    if not (spot.is_site and centre.is_site):
        return not spot.may_meet(centre)
    reached = any(_within(spot, each, reach_km) for each in other.spots if each.is_site)
    return not (
        reached and _within(spot, centre, reach_km * (SPREAD if spot.may_meet(centre) else 1))
    )


def _routes_differ(one: Profile, other: Profile, kind: str | None) -> bool | None:
    """A stopped line or a closed road runs through several towns. None if neither is on one."""
    ours, theirs = ([spot for spot in side.routes if spot.kind == kind] for side in (one, other))
    shared = any(is_one_route(a, b) for a, b in product(ours, theirs))
    if ours and theirs and (not shared or kind == PlaceKind.LINE):
        return not shared
    sites = ([spot for spot in side.spots if spot.is_site] for side in (one, other))
    pairs = list(product(*sites))
    if not (pairs and (ours or theirs)):
        return None
    km = ALONG_A_ROAD_KM if shared else one.nature.reach_km
    return not any(agreement(a, b) >= Agreement.TOWN or _within(a, b, km) for a, b in pairs)


def _centre(spots: Sequence[Spot]) -> Spot:
    return next((spot for spot in spots if spot.is_site), spots[0])


def _within(one: Spot, other: Spot, km: float) -> bool:
    distance = one.km_to(other)
    return one.may_meet(other) if distance is None else distance <= km
