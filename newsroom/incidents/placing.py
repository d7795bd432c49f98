"""Giving each post of a round its incident, under the `GroupingLock`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db.models import Q

from classifier.grouping.clues import Clues
from classifier.grouping.limits import may_join
from classifier.grouping.profile import Profile
from classifier.grouping.sorter import Sorter
from newsroom.db.bulk import in_values, insert_new
from newsroom.incidents.candidates import candidate_profiles
from newsroom.incidents.counting import Snapshot, snapshot
from newsroom.incidents.models import Incident, PlaceHint, Report
from newsroom.incidents.next_posts import Earlier, followed_incidents, parents_of, recent_reports
from newsroom.incidents.originals import find_originals
from newsroom.incidents.place_hints import find_hints, stored_hints
from newsroom.incidents.post_facts import PostFacts, author_hash_of
from newsroom.incidents.profiles import rebuild_profiles
from newsroom.incidents.suggestions import save_suggestions
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Post


@dataclass(frozen=True, slots=True)
class Placed:
    profiles: dict[int, Profile]  # of the incidents that gained or lost posts
    merged: Snapshot  # the reports that merges moved


def unplaced_posts(arrivals: Iterable[PostFacts]) -> list[Post]:
    """Those of witnesses who name no town."""
    witnesses = (each for each in arrivals if each.claim == Standing.WITNESS)
    return [each.post for each in witnesses if not any(s.is_site for s in each.clues.spots)]


def place_arrivals(
    arrivals: Sequence[PostFacts], moved_from: Mapping[int, int], changed: Collection[int]
) -> Placed:
    """Write a report for each. They are in time order; `changed` incidents have stale profiles."""
    telling = [each for each in arrivals if each.claim != Standing.REPEAT]
    posts = [each.post for each in telling]
    copied, parents = find_originals(telling), parents_of(posts)
    followed = followed_incidents(posts)
    related = Report.objects.filter(in_values("post", {*copied.values(), *parents.values()}))
    earlier = {*map(Earlier._make, related.values_list(*Earlier._fields))}
    earlier.update(report for own in recent_reports(posts).values() for report in own)

    needed = [*(report.incident for report in earlier), *followed.values(), *changed]
    needed += [each.continues for each in arrivals if each.continues]
    known = candidate_profiles([each.at for each in arrivals], needed)
    for id, rebuilt in rebuild_profiles(list(Incident.objects.filter(id__in=changed))).items():
        old = known[id]
        known[id] = replace(
            rebuilt, handled=old.handled, confirmed=old.confirmed, apart_from=old.apart_from
        )
    sorter = Sorter(profile for profile in known.values() if profile.posts)
    homes = {report.post: known[report.incident] for report in earlier}
    for report in sorted(earlier):
        author = report.author_hash if report.claim in FIRST_HAND else None
        if homes[report.post].posts:
            sorter.remember(report.post, author, report.at, homes[report.post])

    clues = _clues_in_context(telling, parents)
    for arrival in arrivals:
        id = arrival.post.pk
        repeated = copied.get(id) or (parents.get(id) if arrival.claim == Standing.PARROT else None)
        if arrival.claim == Standing.REPEAT and arrival.continues:
            homes[id] = known[arrival.continues]
        elif repeated in homes:
            homes[id] = homes[repeated]
        elif id in followed and _follow(sorter, clues[id], known[followed[id]]):
            homes[id] = known[followed[id]]
        else:
            # A post that was alone keeps its incident, and so its URL and its alert.
            former = known[moved_from[id]] if id in moved_from else None
            homes[id] = sorter.place(clues[id], None if former and former.posts else former)

    joined = _create_incidents(sorter.survivor(homes[each.post.pk]) for each in arrivals)
    merged = _merge_incidents(sorter)
    save_suggestions(sorter, joined, known)
    rows = [
        arrival.columns()
        | {
            "post": arrival.post.pk,
            "incident": sorter.survivor(homes[arrival.post.pk]).id,
            "original_post_id": copied.get(arrival.post.pk, arrival.post.pk),
            "standing": Standing.COPY if arrival.post.pk in copied else arrival.claim,
        }
        for arrival in arrivals
    ]
    insert_new(Report, rows)
    left = {id: known[id] for id in changed if known[id] not in sorter.merged}
    return Placed(left | joined, merged)


def _clues_in_context(arrivals: Sequence[PostFacts], parents: dict[int, int]) -> dict[int, Clues]:
    """Also stores their hints of place."""
    ids = [each.post.pk for each in arrivals]
    PlaceHint.objects.filter(in_values("post", ids)).delete()
    hints = find_hints(unplaced_posts(arrivals))
    kept = {None, *lock_stored({hint.source_id for hint in hints if hint.source_id})}
    PlaceHint.objects.bulk_create(hint for hint in hints if hint.source_id in kept)
    likely = stored_hints(ids)
    return {
        id: replace(
            each.clues,
            post=id,
            author=author_hash_of(each.post),
            reply_to=parents.get(id),
            likely=likely[id],
        )
        for id, each in zip(ids, arrivals, strict=True)
    }


def _follow(sorter: Sorter, clues: Clues, home: Profile) -> bool:
    """False for someone in danger who does not belong there, and needs an incident of their own."""
    own, home = Profile.of(clues), sorter.survivor(home)
    belongs = may_join(own, home, same_author=True)
    if belongs:
        sorter.absorb(home, own)
    return belongs or not clues.life_at_risk


def _create_incidents(homes: Iterable[Profile]) -> dict[int, Profile]:
    """Returns all of them by id, the old ones too."""
    joined = list(dict.fromkeys(homes))
    new = [profile for profile in joined if profile.id is None]
    created = Incident.objects.bulk_create(Incident(category=profile.category) for profile in new)
    for profile, incident in zip(new, created, strict=True):
        profile.id = incident.pk
    return {profile.id: profile for profile in joined if profile.id}


def _merge_incidents(sorter: Sorter) -> Snapshot:
    """The address of one that is merged away redirects from then on."""
    targets = {gone.id: sorter.survivor(gone).id for gone in sorter.merged if gone.id}
    if not targets:
        return Snapshot((), [])
    moving = Report.objects.filter(in_values("incident", list(targets)))
    before = snapshot(set(moving.values_list("post", flat=True)))
    for gone, kept in targets.items():
        Report.objects.filter(incident=gone).update(incident=kept)
        absorbed = Incident.objects.filter(Q(id=gone) | Q(merged_into=gone))
        absorbed.update(merged_into=kept, disaster=None, profile={}, counts={})
    return before
