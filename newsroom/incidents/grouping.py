"""One round of grouping: take waiting posts, place them, and recount what changed.

A round is one transaction under the `Turn`, and the next needs nothing from its memory. So any
number of workers may try, and one that is killed leaves its posts waiting.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast

from newsroom.db.bulk import in_values, insert_new, update_rows
from newsroom.db.prepared import prepared
from newsroom.incidents.matching.affinity import LONGEST_HOURS
from newsroom.incidents.matching.profile import Profile
from newsroom.incidents.matching.sorter import Sorter
from newsroom.incidents.matching.subjects import LONGEST_PATIENCE_HOURS
from newsroom.incidents.matching.tally import Standing
from newsroom.incidents.models import Incident, Report, Turn, Ungrouped
from newsroom.incidents.originals import find_originals
from newsroom.incidents.post_facts import PostFacts, read_post_facts
from newsroom.incidents.recounting import entries_of, rebuild_profiles, recount
from newsroom.incidents.verification import mark_copies_false

BATCH_SIZE = 256
MOST_CANDIDATES = 3_000  # the incidents, latest first, among which one round's posts are placed


def group_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    if not (waiting := dict(_next_up())):  # without queueing for the lock
        return 0
    for sighting in filter(_is_telling, read_post_facts(waiting.values()).values()):
        _ = sighting.clues, sighting.wording  # remembered, so that the lock is held for less
    with transaction.atomic():
        turn = Turn.take()
        waiting = dict(_next_up())
        _group(set(waiting.values()), turn)
        Ungrouped.objects.filter(in_values("id", waiting)).delete()
    return len(waiting)


def merge_reports(gone: int, kept: int) -> None:
    """Move one incident's reports to another, to which its address leads from then on."""
    Report.objects.filter(incident=gone).update(incident=kept)
    Incident.objects.filter(Q(id=gone) | Q(merged_into=gone)).update(merged_into=kept, profile={})


@prepared
def _next_up() -> QuerySet[Ungrouped, tuple[int, int]]:
    return Ungrouped.objects.order_by("id").values_list("id", "post")[:BATCH_SIZE]


def _group(post_ids: Collection[int], turn: Turn) -> None:
    sightings = read_post_facts(post_ids)
    reports = Report.objects.filter(in_values("post", post_ids)).annotate(
        handled=F("incident__handled")
    )
    stale, left = _revise(list(reports), sightings)
    arrivals = sorted(filter(_is_telling, sightings.values()), key=lambda s: (s.at, s.post.pk))
    profiles = _place(arrivals, left, stale) if arrivals else {}
    mark_copies_false(post_ids)
    recount({*stale, *profiles}, profiles, turn=turn)


def _is_telling(sighting: PostFacts) -> bool:
    if sighting.claim == Standing.DENIAL:
        return bool(sighting.clues.named or sighting.places)
    return sighting.claim != Standing.WITHDRAWN


def _revise(reports: list[Any], sightings: dict[int, PostFacts]) -> tuple[set[int], dict[int, int]]:
    """Update the reports that stay where they are, and take their posts out of `sightings`.

    Gives the incidents that changed, and the one that each post to be placed again has left.
    """
    copies = Report.objects.filter(family__in=[report.family for report in reports])
    copied = set(copies.exclude(post=F("family")).values_list("family", flat=True))
    stale, left, rows = set(), {}, []
    for report in reports:
        sighting = sightings[report.post_id]
        decided = report.fixed or report.handled
        moves = sighting.gist != report.gist and not decided and report.family not in copied
        if moves and _is_telling(sighting):
            left[report.post_id] = report.incident_id
            stale.add(report.incident_id)
            continue
        del sightings[report.post_id]
        if decided and sighting.claim == Standing.WITHDRAWN and sighting.only_the_model_doubts:
            continue
        columns = sighting.columns()
        columns["live"] |= report.live and columns["score"] > 0
        if any(getattr(report, name) != value for name, value in columns.items()):
            rows.append({"id": report.pk} | columns)
            stale.add(report.incident_id)
    update_rows(Report, rows)
    Report.objects.filter(post__in=list(left)).delete()
    return stale, left


def _place(
    arrivals: Sequence[PostFacts], left: dict[int, int], stale: set[int]
) -> dict[int, Profile]:
    """Write a report for each. Gives the profiles of the incidents that they joined."""
    copied = find_originals(arrivals)
    earlier = Report.objects.filter(post__in=set(copied.values()))
    homes_before = dict(earlier.values_list("post", "incident"))
    known = _profiles(arrivals, homes_before.values())
    known |= rebuild_profiles(list(Incident.objects.filter(id__in=stale)), entries_of(stale))
    sorter = Sorter(profile for profile in known.values() if profile.posts)

    homes = {post: known[incident] for post, incident in homes_before.items()}
    for arrival in arrivals:
        id = arrival.post.pk
        if id in copied:
            homes[id] = homes[copied[id]]
        else:
            # A post that was alone keeps its incident, and so its address and its alert.
            former = known[left[id]] if id in left else None
            homes[id] = sorter.place(arrival.clues, None if former and former.posts else former)

    joined = _store(sorter, homes.values())
    insert_new(
        Report,
        [
            arrival.columns()
            | {
                "post": arrival.post.pk,
                "incident": sorter.survivor(homes[arrival.post.pk]).id,
                "family": copied.get(arrival.post.pk, arrival.post.pk),
                "standing": Standing.COPY if arrival.post.pk in copied else arrival.claim,
            }
            for arrival in arrivals
        ],
    )
    return {id: known[id] for id in stale if known[id] not in sorter.merged} | joined


def _store(sorter: Sorter, homes: Iterable[Profile]) -> dict[int, Profile]:
    """Create the new incidents and carry out the merges."""
    joined = list(dict.fromkeys(map(sorter.survivor, homes)))
    new = [profile for profile in joined if profile.id is None]
    created = Incident.objects.bulk_create(Incident(category=profile.category) for profile in new)
    for profile, incident in zip(new, created, strict=True):
        profile.id = incident.pk
    for gone in sorter.merged:
        if gone.id and (kept := sorter.survivor(gone).id):
            merge_reports(gone.id, kept)
    return {profile.id: profile for profile in joined if profile.id}


def _profiles(arrivals: Sequence[PostFacts], also: Iterable[int]) -> dict[int, Profile]:
    """Of the incidents that were going on around the arrivals, and of those named."""
    patience, longest = LONGEST_PATIENCE_HOURS * 3600, LONGEST_HOURS * 3600
    periods: list[list[float]] = []
    for arrival in arrivals:
        if periods and arrival.at - periods[-1][1] < longest:
            periods[-1][1] = arrival.at
        else:
            periods.append([arrival.at, arrival.at])
    around = Q()
    for start, end in periods:
        around |= Q(
            last_at__range=(_time(start - patience), _time(end + longest)),
            first_at__lte=_time(end + patience),
        )
    columns = (Cast("profile", TextField()), "id", "handled")
    current = Incident.objects.filter(around, merged_into__isnull=True).order_by("-last_at", "-id")
    rows = list(current.values_list(*columns)[:MOST_CANDIDATES])[::-1]
    rows += Incident.objects.filter(id__in=set(also)).values_list(*columns)
    return {row[1]: copy(_parsed(*row)) for row in rows}


@lru_cache(MOST_CANDIDATES + BATCH_SIZE)  # a round changes few of them
def _parsed(profile: str, id: int, handled: bool) -> Profile:
    return Profile.from_json(json.loads(profile), id, handled)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
