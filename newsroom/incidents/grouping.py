"""One round of grouping: take waiting posts, place them, and recount what changed.

A round is one transaction under the `GroupingLock`, and the next needs nothing from its memory. So
any number of processes may run it, and one that is killed leaves its posts waiting.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Q, TextField
from django.db.models.functions import Cast

from classifier.grouping.affinity import LONGEST_HOURS
from classifier.grouping.profile import Profile
from classifier.grouping.sorter import Sorter
from classifier.grouping.subjects import LONGEST_PATIENCE_HOURS
from newsroom.db.bulk import in_values, insert_new, update_rows
from newsroom.incidents.counting import snapshot
from newsroom.incidents.disasters import follow_disasters
from newsroom.incidents.models import GroupingLock, Incident, Report, Ungrouped
from newsroom.incidents.originals import find_originals
from newsroom.incidents.post_facts import PostFacts, read_post_facts
from newsroom.incidents.profiles import rebuild_profiles
from newsroom.incidents.queue import GROUPING_QUEUE, posts_grouped
from newsroom.incidents.recounting import recount
from newsroom.incidents.tally import Standing
from newsroom.incidents.verification import mark_copies_false
from newsroom.jobs.leases import Lease

MAX_CANDIDATES = 3_000  # the latest incidents that one round compares its posts with

# The last round's profiles as stored and as parsed, by incident. A round changes few of them.
_parsed_profiles: dict[int, tuple[tuple[str, bool], Profile]] = {}


def group_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    return GROUPING_QUEUE.process_next(_group_leased)


def _group_leased(lease: Lease[Ungrouped]) -> None:
    post_ids = lease.rows().values_list("post", flat=True)
    for facts in filter(_belongs_in_an_incident, read_post_facts(set(post_ids.all())).values()):
        _ = facts.clues, facts.wording  # cached, so that the lock is held for less time
    with transaction.atomic():
        GroupingLock.acquire()
        _group(set(post_ids.select_for_update()))
        lease.rows().delete()


def merge_reports(gone: int, kept: int) -> None:
    """Move one incident's reports to another, to which its URL redirects from then on."""
    Report.objects.filter(incident=gone).update(incident=kept)
    Incident.objects.filter(Q(id=gone) | Q(merged_into=gone)).update(merged_into=kept, profile={})
    Incident.objects.filter(id__in=[gone, kept]).update(counts={})  # to be counted from scratch


def _group(post_ids: Collection[int]) -> None:
    all_facts = read_post_facts(post_ids)
    grouped = Report.objects.filter(in_values("post", post_ids))
    reports = list(grouped.annotate(handled=F("incident__handled")))
    before = snapshot(post_ids)
    changed, moved_from = _update_reports(reports, all_facts)
    arrivals = sorted(
        filter(_belongs_in_an_incident, all_facts.values()), key=lambda new: (new.at, new.post.pk)
    )
    profiles = _place(arrivals, moved_from, changed) if arrivals else {}
    mark_copies_false(post_ids)
    recount({*changed, *profiles}, profiles, by_grouping=True, changed=before)
    follow_disasters({*changed, *profiles}, post_ids)
    posts_grouped.send(None, post_ids=post_ids)


def _belongs_in_an_incident(facts: PostFacts) -> bool:
    if facts.claim == Standing.DENIAL:
        return bool(facts.clues.named or facts.places)
    return facts.claim != Standing.WITHDRAWN


def _update_reports(
    reports: list[Any], all_facts: dict[int, PostFacts]
) -> tuple[set[int], dict[int, int]]:
    """Update the reports that stay where they are, and take their posts out of `all_facts`.

    Returns the changed incidents, and the former incident of each post to be placed again.
    """
    originals = [report.original_post_id for report in reports]
    copies = Report.objects.filter(original_post_id__in=originals)
    copies = copies.exclude(post=F("original_post_id"))
    copied = set(copies.values_list("original_post_id", flat=True))
    changed, moved_from, rows = set(), {}, []
    for report in reports:
        facts = all_facts[report.post_id]
        decided = report.fixed or report.handled
        moves = (
            facts.placement_hash != report.placement_hash
            and not decided
            and report.original_post_id not in copied
        )
        if moves and _belongs_in_an_incident(facts):
            moved_from[report.post_id] = report.incident_id
            changed.add(report.incident_id)
            continue
        del all_facts[report.post_id]
        if decided and facts.claim == Standing.WITHDRAWN and facts.only_the_model_doubts:
            continue
        columns = facts.columns()
        columns["live"] |= report.live and columns["score"] > 0
        if any(getattr(report, name) != value for name, value in columns.items()):
            rows.append({"id": report.pk} | columns)
            changed.add(report.incident_id)
    update_rows(Report, rows)
    Report.objects.filter(post__in=list(moved_from)).delete()
    return changed, moved_from


def _place(
    arrivals: Sequence[PostFacts], moved_from: dict[int, int], changed: set[int]
) -> dict[int, Profile]:
    """Write a report for each. Returns the profiles of the incidents that they joined."""
    copied = find_originals(arrivals)
    earlier = Report.objects.filter(post__in=set(copied.values()))
    incident_ids = dict(earlier.values_list("post", "incident"))
    known = _candidate_profiles(arrivals, incident_ids.values())
    known |= rebuild_profiles(list(Incident.objects.filter(id__in=changed)))
    sorter = Sorter(profile for profile in known.values() if profile.posts)

    assigned = {post: known[incident] for post, incident in incident_ids.items()}
    for arrival in arrivals:
        id = arrival.post.pk
        if id in copied:
            assigned[id] = assigned[copied[id]]
        else:
            # A post that was alone keeps its incident, and so its URL and its alert.
            former = known[moved_from[id]] if id in moved_from else None
            assigned[id] = sorter.place(arrival.clues, None if former and former.posts else former)

    joined = _save_incidents(sorter, assigned.values())
    insert_new(
        Report,
        [
            arrival.columns()
            | {
                "post": arrival.post.pk,
                "incident": sorter.survivor(assigned[arrival.post.pk]).id,
                "original_post_id": copied.get(arrival.post.pk, arrival.post.pk),
                "standing": Standing.COPY if arrival.post.pk in copied else arrival.claim,
            }
            for arrival in arrivals
        ],
    )
    return {id: known[id] for id in changed if known[id] not in sorter.merged} | joined


def _save_incidents(sorter: Sorter, assigned: Iterable[Profile]) -> dict[int, Profile]:
    """Create the new incidents and carry out the merges."""
    joined = list(dict.fromkeys(map(sorter.survivor, assigned)))
    new = [profile for profile in joined if profile.id is None]
    created = Incident.objects.bulk_create(Incident(category=profile.category) for profile in new)
    for profile, incident in zip(new, created, strict=True):
        profile.id = incident.pk
    for gone in sorter.merged:
        if gone.id and (kept := sorter.survivor(gone).id):
            merge_reports(gone.id, kept)
    return {profile.id: profile for profile in joined if profile.id}


def _candidate_profiles(arrivals: Sequence[PostFacts], also: Iterable[int]) -> dict[int, Profile]:
    """The profiles of incidents near the arrivals in time, and of the incidents in `also`."""
    gap, longest = LONGEST_PATIENCE_HOURS * 3600, LONGEST_HOURS * 3600
    periods: list[list[float]] = []
    for arrival in arrivals:
        if periods and arrival.at - periods[-1][1] < longest:
            periods[-1][1] = arrival.at
        else:
            periods.append([arrival.at, arrival.at])
    around = Q()
    for start, end in periods:
        around |= Q(
            last_at__range=(_time(start - gap), _time(end + longest)),
            first_at__lte=_time(end + gap),
        )
    columns = (Cast("profile", TextField()), "id", Q(handled=True) | Q(official__isnull=False))
    current = Incident.objects.filter(around, merged_into__isnull=True).order_by("-last_at", "-id")
    rows = list(current.values_list(*columns)[:MAX_CANDIDATES])[::-1]
    rows += Incident.objects.filter(id__in=set(also)).values_list(*columns)
    return _parse(rows)


def _parse(rows: Iterable[tuple[str, int, bool]]) -> dict[int, Profile]:
    global _parsed_profiles
    parsed = {}
    for text, id, handled in rows:
        stored, profile = _parsed_profiles.get(id, (None, None))
        if stored != (text, handled) or profile is None:
            profile = Profile.from_json(json.loads(text), id, handled)
        parsed[id] = (text, handled), profile
    _parsed_profiles = parsed
    return {id: copy(profile) for id, (_, profile) in parsed.items()}


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
