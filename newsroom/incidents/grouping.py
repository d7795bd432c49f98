"""One round of grouping: take waiting posts, place them, and recount what changed.

A round is one transaction under the `GroupingLock`, and the next needs nothing from its memory. So
any number of processes may run it, and one that is killed leaves its posts waiting.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import F

from newsroom.db.bulk import in_values, update_rows
from newsroom.incidents.counting import Snapshot, snapshot
from newsroom.incidents.disasters import follow_disasters
from newsroom.incidents.footage import offer_footage
from newsroom.incidents.models import GroupingLock, Report, Ungrouped
from newsroom.incidents.next_posts import continued_incidents, later_posts
from newsroom.incidents.place_hints import find_hints
from newsroom.incidents.placing import place_arrivals, unplaced_posts
from newsroom.incidents.post_facts import PostFacts, read_post_facts
from newsroom.incidents.queue import GROUPING_QUEUE, posts_grouped, request_grouping
from newsroom.incidents.recounting import recount
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.incidents.verification import mark_copies_false
from newsroom.jobs.leases import Lease


def group_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    return GROUPING_QUEUE.process_next(_group_leased)


def _group_leased(lease: Lease[Ungrouped]) -> None:
    post_ids = lease.rows().values_list("post", flat=True)
    # Reading texts is cached, so doing it here means holding the lock for less time.
    arrivals = list(filter(_belongs_in_an_incident, read_post_facts(set(post_ids.all())).values()))
    for facts in arrivals:
        _ = facts.clues, facts.wording
    find_hints(unplaced_posts(arrivals))
    with transaction.atomic():
        GroupingLock.acquire()
        _group(set(post_ids.select_for_update()))
        lease.rows().delete()


def _group(post_ids: Collection[int]) -> None:
    all_facts = read_post_facts(post_ids)
    grouped = Report.objects.filter(in_values("post", post_ids))
    reports = list(grouped.annotate(handled=F("incident__handled")))
    _note_next_posts(reports, all_facts)
    before = snapshot(post_ids)
    former = {report.post_id: (report.claim, all_facts[report.post_id]) for report in reports}
    changed, moved_from = _update_reports(reports, all_facts)
    arrivals = sorted(
        filter(_belongs_in_an_incident, all_facts.values()), key=lambda new: (new.at, new.post.pk)
    )
    profiles = {}
    if arrivals:
        placed = place_arrivals(arrivals, moved_from, changed)
        profiles, before = placed.profiles, _joined(before, placed.merged)
    mark_copies_false(post_ids)
    recount({*changed, *profiles}, profiles, by_grouping=True, changed=before)
    follow_disasters({*changed, *profiles}, post_ids)
    offer_footage(
        [facts.post for facts in all_facts.values() if facts.is_aside and not facts.continues]
    )
    # Their authors' next posts may have been judged first, or may have to leave with them.
    witnesses = [facts.post for facts in arrivals if facts.claim in FIRST_HAND]
    claims = dict(grouped.values_list("post", "claim"))
    witnesses += [facts.post for id, (claim, facts) in former.items() if claims.get(id) != claim]
    request_grouping(later_posts(witnesses))
    posts_grouped.send(None, post_ids=post_ids)


def _note_next_posts(reports: Iterable[Report], all_facts: dict[int, PostFacts]) -> None:
    """A report that a new model takes for noise is withdrawn, and becomes no next post."""
    reported = {r.post_id for r in reports if r.claim not in (Standing.REPEAT, Standing.WITHDRAWN)}
    asides = [each.post for id, each in all_facts.items() if each.is_aside and id not in reported]
    for id, incident in continued_incidents(asides).items():
        all_facts[id].continues = incident


def _joined(earlier: Snapshot, later: Snapshot) -> Snapshot:
    entries = [entry for entry in later.entries if entry.post not in earlier.post_ids]
    return Snapshot({*earlier.post_ids, *later.post_ids}, [*earlier.entries, *entries])


def _belongs_in_an_incident(facts: PostFacts) -> bool:
    if facts.claim == Standing.DENIAL:
        return bool(facts.places or facts.post.reply_to)
    return facts.claim != Standing.WITHDRAWN


def _update_reports(
    reports: list[Any], all_facts: dict[int, PostFacts]
) -> tuple[set[int], dict[int, int]]:
    """Update the reports that stay where they are, and take their posts out of `all_facts`.

    Returns the changed incidents, and the former incident of each post to be placed again.
    """
    if not reports:
        return set(), {}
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
