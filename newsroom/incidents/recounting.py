"""Updating an incident's row from its reports. The caller holds the `GroupingLock`."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone

from classifier.grouping.clues import Spot
from classifier.grouping.profile import Profile
from classifier.signals.places.place import PlaceKind
from newsroom.db.bulk import in_values, update_rows
from newsroom.incidents.models import Event, Incident, Note, Report, Status
from newsroom.incidents.post_facts import read_post_facts
from newsroom.incidents.queue import request_alert_check
from newsroom.incidents.tally import Standing, Tally, TallyEntry, tally

PROFILE_SAMPLE = 100  # posts from each end of an incident, when its profile is rebuilt
_UNCOUNTED = {Standing.COPY, Standing.WITHDRAWN}


def recount(
    incident_ids: Collection[int],
    profiles: Mapping[int, Profile] | None = None,
    *,
    by_grouping: bool = False,
) -> None:
    """Incidents that have no profile in `profiles` get theirs rebuilt.

    Only growth by grouping can alert or reopen an incident; an editor's merge does neither.
    """
    entries = entries_of(incident_ids)
    tallies = {id: tally(entries[id]) for id in incident_ids}
    profiles = dict(profiles or {})
    changed = []
    for id, counted in tallies.items():
        for entry, standing in zip(entries[id], counted.standings, strict=True):
            if standing != entry.standing:
                changed.append({"id": entry.id, "standing": standing})
                if (standing in _UNCOUNTED) != (entry.standing in _UNCOUNTED):
                    profiles.pop(id, None)
    update_rows(Report, changed)

    unordered = Incident.objects.filter(in_values("id", incident_ids)).defer("profile")
    incidents = list(unordered.order_by("id"))
    stale = [incident for incident in incidents if incident.pk not in profiles]
    profiles |= rebuild_profiles(stale, entries)
    update_rows(
        Incident,
        [
            {"id": incident.pk}
            | _profile_columns(incident, profiles[incident.pk])
            | _tally_columns(tallies[incident.pk])
            | _growth_columns(incident, tallies[incident.pk], by_grouping)
            for incident in incidents
        ],
    )
    if by_grouping:
        request_alert_check(each.pk for each in incidents if _may_alert(each, tallies[each.pk]))


def entries_of(incident_ids: Collection[int]) -> dict[int, list[TallyEntry]]:
    entries = defaultdict(list)
    reports = Report.objects.filter(in_values("incident", incident_ids))
    for incident, *columns in reports.values_list("incident", *TallyEntry._fields):
        entries[incident].append(TallyEntry(*columns))
    return {id: sorted(entries[id]) for id in incident_ids}


def rebuild_profiles(
    incidents: Collection[Incident], entries: Mapping[int, list[TallyEntry]]
) -> dict[int, Profile]:
    sampled = {}
    for incident in incidents:
        own = entries[incident.pk]
        pairs = zip(own, tally(own).standings, strict=True)
        posts = [entry.post for entry, standing in pairs if standing not in _UNCOUNTED]
        sampled[incident] = posts[:PROFILE_SAMPLE] + posts[PROFILE_SAMPLE:][-PROFILE_SAMPLE:]
    facts = read_post_facts([id for posts in sampled.values() for id in posts])

    profiles = {}
    for incident, posts in sampled.items():
        profile = profiles[incident.pk] = Profile(incident.pk, incident.handled)
        for id in posts:
            profile.absorb(Profile.of(facts[id].clues))
        if incident.pinned and posts:
            pin = (incident.place, PlaceKind.GEOTAG, incident.area, "", incident.lat, incident.lon)
            profile.absorb(Profile(spots={Spot(*pin): len(posts)}))
    return profiles


def _profile_columns(incident: Incident, profile: Profile) -> dict[str, Any]:
    kept = ("category", "subject", "first_at", "last_at", "place", "area", "lat", "lon")
    columns = {name: getattr(incident, name) for name in kept} | {"profile": profile.to_json()}
    if profile.posts:
        columns |= {
            "category": profile.category,
            "subject": profile.subject,
            "first_at": datetime.fromtimestamp(profile.first, UTC),
            "last_at": datetime.fromtimestamp(profile.last, UTC),
        }
    if not incident.pinned:
        place, area, pin = profile.whereabouts()
        lat, lon = (pin.lat, pin.lon) if pin else (None, None)
        columns |= {"place": place[:200], "area": area, "lat": lat, "lon": lon}
    return columns


def _tally_columns(counted: Tally) -> dict[str, Any]:
    counts = counted.counts
    return {
        "best_post": counted.best and counted.best.post,
        "posts": counts.total() - sum(counts[each] for each in (*_UNCOUNTED, Standing.DENIAL)),
        "witnesses": counts[Standing.WITNESS],
        "recent_witnesses": counted.recent_witnesses,
        "with_pictures": counted.with_pictures,
        "copies": counts[Standing.COPY],
        "news_relays": counts[Standing.NEWS],
        "official_relays": counts[Standing.OFFICIAL],
        "denials": counts[Standing.DENIAL],
        "false_posts": counts[Standing.FALSE],
        "life_at_risk": counted.life_at_risk,
        "score": counted.score,
        "rank": counted.rank,
    }


def _may_alert(incident: Incident, counted: Tally) -> bool:
    if sum(entry.live for entry in counted.witnesses) > incident.most_live_witnesses:
        return True
    new_risk = counted.life_at_risk and not incident.life_at_risk
    return new_risk and any(entry.live and entry.life_at_risk for entry in counted.accounts)


def _growth_columns(incident: Incident, counted: Tally, by_grouping: bool) -> dict[str, Any]:
    live = sum(entry.live for entry in counted.witnesses)
    columns: dict[str, Any] = {
        "live_witnesses": live,
        "most_live_witnesses": max(live, incident.most_live_witnesses),
        "status": incident.status,
        "active_at": incident.active_at,
    }
    if not by_grouping:
        return columns
    new_risk = counted.life_at_risk and not incident.life_at_risk
    if _tally_columns(counted)["posts"] > incident.posts:
        columns["active_at"] = timezone.now()
    outgrown = len(counted.witnesses) >= incident.returns_at
    if incident.status == Status.DISMISSED and (outgrown or new_risk):
        columns["status"] = Status.NEW
        Note.objects.create(incident=incident, event=Event.RETURNED)
    return columns
