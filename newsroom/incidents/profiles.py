"""An incident's profile, rebuilt from its reports, and the description that follows from it."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from classifier.grouping.clues import Spot
from classifier.grouping.profile import Profile
from classifier.signals.places.place import PlaceKind
from newsroom.db.bulk import in_values
from newsroom.incidents.models import Incident, Report
from newsroom.incidents.post_facts import read_post_facts
from newsroom.incidents.tally import CREDITED, Standing

PROFILE_SAMPLE = 50  # posts from each end of an incident


def rebuild_profiles(incidents: Collection[Incident]) -> dict[int, Profile]:
    sampled = _sample(incidents)
    facts = read_post_facts([id for posts in sampled.values() for id in posts])
    profiles = {}
    for incident in incidents:
        profile = profiles[incident.pk] = Profile(
            incident.pk, incident.handled or bool(incident.official)
        )
        posts = sampled[incident.pk]
        for id in posts:
            profile.absorb(Profile.of(facts[id].clues))
        if incident.pinned and posts:
            pin = (incident.place, PlaceKind.GEOTAG, incident.area, "", incident.lat, incident.lon)
            profile.absorb(Profile(spots={Spot(*pin): len(posts)}))
    return profiles


def _sample(incidents: Collection[Incident]) -> dict[int, list[int]]:
    """The first and last posts of each, in time order."""
    telling = (*CREDITED, Standing.DENIAL)
    reports = Report.objects.filter(standing__in=telling, claim__in=telling).order_by("at", "post")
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
    if profile.posts:
        columns |= {
            "category": profile.category,
            "subject": profile.subject,
            "first_at": datetime.fromtimestamp(profile.first, UTC),
            "last_at": datetime.fromtimestamp(profile.last, UTC),
        }
    return columns
