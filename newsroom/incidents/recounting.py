"""Updating an incident's row from its reports. The caller holds the `GroupingLock`."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from classifier.grouping.profile import Profile
from classifier.labels import Importance
from classifier.signals.places.areas import area_of, region_name
from newsroom.db.bulk import in_values, objects_by_id, update_rows
from newsroom.db.prepared import prepared_objects
from newsroom.incidents.counting import Snapshot, count_reports
from newsroom.incidents.follow_ups import WATCH_COLUMNS, watch
from newsroom.incidents.models import KIND, PLACE, Disaster, Incident, Report
from newsroom.incidents.official_facts import with_official_facts
from newsroom.incidents.profiles import PROFILE_SAMPLE, described, rebuild_profiles
from newsroom.incidents.queue import request_alert_check
from newsroom.incidents.tally import CREDITED, FIRST_HAND, Standing, Tally, rank_of

_DESCRIPTION = (*KIND, *PLACE, "first_at", "last_at")
_ACTIVITY = ("active_at", "grew_at")
DISASTER_GRADE = Importance.URGENT.grade + 1


def recount(
    incident_ids: Collection[int],
    profiles: Mapping[int, Profile] | None = None,
    *,
    by_grouping: bool = False,
    changed: Snapshot | None = None,
) -> None:
    """Incidents that have no profile in `profiles` get theirs rebuilt.

    With `changed`, which must cover every report that was written, the rest are not read. Only
    what the grouping brings can make an incident come back; an editor's merge cannot.
    """
    stored = objects_by_id(incident_ids, model=Incident, only=("counts",))
    counted = count_reports({each.pk: each.counts for each in stored}, changed)
    incidents = _with_extremes(incident_ids)
    current = {
        id: profile
        for id, profile in (profiles or {}).items()
        if id in counted and not counted[id].recredited
    }
    current |= rebuild_profiles([each for each in incidents if each.pk not in current])

    rows = []
    for incident in incidents:
        before, tally = Tally(counted[incident.pk].former), Tally(counted[incident.pk].counts)
        columns = _columns(incident, tally, current[incident.pk])
        columns |= {name: getattr(incident, name) for name in (*WATCH_COLUMNS, *_ACTIVITY)}
        if by_grouping:
            columns |= watch(incident, before, tally)
            columns |= _activity(incident, columns, tally.of("live") > before.of("live"))
        rows.append(columns)
    update_rows(Incident, rows)
    request_alert_check(id for id, each in counted.items() if each.counts["live"])


@prepared_objects
def _with_extremes(incident_ids: Collection[int]) -> QuerySet[Incident]:
    """Each is the first row of an index that has the right standing."""
    reports = Report.objects.filter(incident=OuterRef("pk"))
    best = reports.filter(standing__in=CREDITED).order_by("-merit", "at", "post")
    strongest = reports.filter(standing__in=FIRST_HAND).order_by("-score")
    witnesses = reports.filter(standing=Standing.WITNESS)
    incidents = Incident.objects.filter(in_values("id", incident_ids)).order_by("id")
    return incidents.defer("profile").annotate(
        best=Subquery(best.values("post")[:1]),
        strongest=Subquery(strongest.values("score")[:1]),
        last_witness_at=Subquery(witnesses.order_by("-at").values("at")[:1]),
        first_report_at=Subquery(reports.order_by("at").values("at")[:1]),
        heads_disaster=Exists(Disaster.objects.listed().filter(main_incident=OuterRef("pk"))),
    )


def _columns(incident: Any, tally: Tally, profile: Profile) -> dict[str, Any]:
    """`incident` comes from `_with_extremes`."""
    stored = {name: getattr(incident, name) for name in _DESCRIPTION}
    decided = {name: stored[name] for name in incident.decided_fields}
    columns = {"id": incident.pk, "profile": profile.to_json()}
    told = stored | described(profile) | _region(profile, tally) | _tally_columns(tally)
    columns |= with_official_facts(told, incident.official, incident.settled_place) | decided
    columns |= {"best_post": incident.best, "score": incident.strongest or 0}
    if columns["doubted"]:
        verified = incident.reports.filter(standing__in=CREDITED, post__verification="verified")
        columns["doubted"] = not (incident.is_confirmed or incident.official or verified.exists())
    if incident.heads_disaster:
        columns["importance"] = Importance.URGENT
    grade = _ranking_grade(columns, tally)
    if incident.official:  # which needs no witness
        grade = Importance(columns["importance"]).grade
    if incident.heads_disaster:
        grade = DISASTER_GRADE
    latest = incident.last_witness_at or incident.first_report_at or incident.last_at.timestamp()
    harm = "" if columns["doubted"] else columns["harm"]
    return columns | {"rank": rank_of(grade, harm, latest, columns["witnesses"], columns["score"])}


def _region(profile: Profile, tally: Tally) -> dict[str, Any]:
    """A large incident's profile is only a sample, which would miss the less vocal prefectures."""
    names = tally.prefectures
    if (
        tally.of(*FIRST_HAND) <= 2 * PROFILE_SAMPLE
        or not profile.nature.widespread
        or not names[1:]
    ):
        return {}
    return {"place": region_name(names), "area": area_of(names)}


def _ranking_grade(columns: Mapping[str, Any], tally: Tally) -> int:
    """What is doubted, or what nobody has seen at first hand, ranks below news."""
    if not columns["best_post"] and columns["false_posts"]:
        return Importance.ROUTINE.grade
    grade = Importance(columns["importance"] or Importance.NOTABLE).grade
    unsupported = columns["doubted"] or (columns["posts"] and not columns["witnesses"])
    if unsupported:
        return min(grade, Importance.NOTABLE.grade)
    # Most false alarms are one person naming no place. A clear plea is never held back.
    is_alone = columns["witnesses"] == 1 and not columns["place"]
    vouched = tally.of("corrected urgent") or (tally.life_at_risk and tally.of("sure witness"))
    return min(grade, Importance.NEWS.grade) if is_alone and not vouched else grade


def _tally_columns(tally: Tally) -> dict[str, Any]:
    return {
        "counts": dict(tally.counts),
        "posts": tally.of(*CREDITED, Standing.FALSE),
        "witnesses": tally.of(Standing.WITNESS),
        "with_pictures": tally.counts["with pictures"],
        "copies": tally.of(Standing.COPY),
        "parrots": tally.of(Standing.PARROT),
        "relays": tally.of(Standing.RELAY),
        "news_relays": tally.of(Standing.NEWS),
        "official_relays": tally.of(Standing.OFFICIAL),
        "denials": tally.of(Standing.DENIAL),
        "false_posts": tally.of(Standing.FALSE),
        "life_at_risk": tally.life_at_risk,
        "importance": tally.importance,
        "harm": tally.harm,
        "damage": tally.damage,
        "doubted": tally.is_doubted,
    }


def _activity(incident: Incident, columns: Mapping[str, Any], live: bool) -> dict[str, Any]:
    """A live post makes an incident active now; an imported one, when it was written."""
    if columns["posts"] <= incident.posts:
        return {}
    now = timezone.now()
    active_at = now if live else columns["last_at"]
    if incident.posts or incident.handled:
        active_at = max(active_at, incident.active_at)
    return {"active_at": active_at, "grew_at": now}
