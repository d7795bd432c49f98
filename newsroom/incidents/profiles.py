"""An incident's profile, rebuilt from its reports, and the description that follows from it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from classifier.grouping.profile import Profile
from classifier.grouping.spots import Spot, consistent
from classifier.signals.places.finding import find_places
from classifier.signals.places.place import PlaceKind
from newsroom.db.bulk import in_values
from newsroom.incidents.models import Incident, Precision, Report
from newsroom.incidents.place_hints import stored_hints
from newsroom.incidents.post_facts import read_post_facts
from newsroom.incidents.tally import CREDITED, Standing
from newsroom.places.gazetteer import current_gazetteer

PROFILE_SAMPLE = 50  # posts from each end of an incident


def rebuild_profiles(incidents: Collection[Incident]) -> dict[int, Profile]:
    if not incidents:
        return {}
    sampled = _sample(incidents)
    ids = [id for posts in sampled.values() for id in posts]
    facts, likely = read_post_facts(ids), stored_hints(ids)
    profiles = {}
    for incident in incidents:
        profile = profiles[incident.pk] = Profile(incident.pk)
        posts = sampled[incident.pk]
        # What an editor has kept against the model's judgement has no subject worth counting.
        posts = [id for id in posts if facts[id].claim != Standing.WITHDRAWN] or posts
        for id in posts:
            profile.absorb(Profile.of(replace(facts[id].clues, likely=likely[id])))
        if posts and (incident.pinned or (incident.place_confirmed and not profile.spots)):
            decided = _decided_spots(incident)
            kept = consistent([*decided, *profile.spots])
            profile.spots = {spot: n for spot, n in profile.spots.items() if spot in kept}
            profile.absorb(Profile(spots=dict.fromkeys(decided, len(posts) + 1)))
    return profiles


def _decided_spots(incident: Incident) -> list[Spot]:
    """By its name if the gazetteer knows that, and otherwise by its point."""
    address = " ".join([*incident.prefectures[:1], incident.place])
    named = map(Spot.of, find_places(address, current_gazetteer()))
    known = [spot for spot in named if spot.area & incident.area]
    if any(spot.is_site for spot in known) or incident.precision != Precision.EXACT:
        return known
    return [Spot(incident.place, PlaceKind.GEOTAG, incident.area, "", incident.lat, incident.lon)]


def _sample(incidents: Collection[Incident]) -> dict[int, list[int]]:
    """The first and last posts of each, in time order."""
    telling = (*CREDITED, Standing.DENIAL)
    reports = Report.objects.filter(standing__in=telling, claim__in=telling)
    reports = reports.exclude(claim=Standing.REPEAT).order_by("at", "post")
    sampled: dict[int, list[int]] = {incident.pk: [] for incident in incidents}
    large = {incident.pk for incident in incidents if incident.posts > 2 * PROFILE_SAMPLE}
    small = reports.filter(in_values("incident", sampled.keys() - large))
    for id, post in small.values_list("incident", "post"):
        sampled[id].append(post)
    for id in large:
        posts = reports.filter(incident=id).values_list("post", flat=True)
        ends = [*posts[:PROFILE_SAMPLE], *list(posts.reverse()[:PROFILE_SAMPLE])[::-1]]
        sampled[id] = list(dict.fromkeys(ends))
    return sampled


def described(profile: Profile) -> dict[str, Any]:
    """The columns of an incident that its posts give. With no post there is only no place."""
    place, area, pin = profile.whereabouts()
    lat, lon = (pin.lat, pin.lon) if pin else (None, None)
    columns: dict[str, Any] = {"place": place[:200], "area": area, "lat": lat, "lon": lon}
    columns["likely_place"] = "" if place else profile.likely_place()[:200]
    if profile.posts:
        columns |= {
            "category": profile.category,
            "subject": profile.subject,
            "first_at": datetime.fromtimestamp(profile.first, UTC),
            "last_at": datetime.fromtimestamp(profile.last, UTC),
        }
    return columns
