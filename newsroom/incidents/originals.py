"""Finding, among the posts that are already grouped, the one that a new post copies.

A plea in another's words but from another address is a `Lookalike`. It is taken for a copy if its
author has used those words before, or once there is a flood of them. Until then it may be real.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from django.db.models import F, Q

from newsroom.db.bulk import in_values, insert_new
from newsroom.incidents.copies import COPIED_WITHIN, Originals
from newsroom.incidents.models import Fingerprint, Lookalike, Report
from newsroom.incidents.post_facts import PostFacts, read_post_facts
from newsroom.incidents.queue import request_grouping
from newsroom.incidents.tally import Standing
from newsroom.jobs.clock import recent

# The first few of a flood are filed with it, unless editors have had time to see them.
REFILED_WITHIN = timedelta(minutes=1)


def find_originals(arrivals: Sequence[PostFacts]) -> dict[int, int]:
    """Maps each copy to its original. The caller holds the `GroupingLock`."""
    if not arrivals:
        return {}
    for model in (Fingerprint, Lookalike):
        model.objects.filter(in_values("post", [new.post.pk for new in arrivals])).delete()
    repeated, resembled = _compare(arrivals)
    if not (repeated or resembled):
        return {}
    copied = _file_lookalikes([new for new in arrivals if new.post.pk in resembled], resembled)
    originals = _originals_of(set(repeated.values())) | copied
    return copied | {copy: originals.get(post, post) for copy, post in repeated.items()}


def _compare(arrivals: Sequence[PostFacts]) -> tuple[dict[int, int], dict[int, int]]:
    """The post that each repeats, and the one that each of the others resembles."""
    originals = _stored_fingerprints(arrivals)
    candidates = {id for new in arrivals for id in originals.suspects(new.wording, new.at)}
    grouped = Report.objects.filter(in_values("post", candidates)).values_list("post", flat=True)
    known = read_post_facts(list(grouped))

    repeated, resembled, prints = {}, {}, []
    for new in arrivals:
        id, wording = new.post.pk, new.wording
        tried = (known[post] for post in originals.suspects(wording, new.at) if post in known)
        alike = [old for old in tried if wording.resembles(old.wording)]
        if same := next((old for old in alike if wording.repeats(old.wording)), None):
            repeated[id] = same.post.pk
            continue
        if alike:
            resembled[id] = alike[0].post.pk
        known[id] = new
        for value in wording.own_prints if alike else wording.prints:
            originals.add(value, id, new.at)
            prints.append({"post": id, "value": value, "at": new.at})
    insert_new(Fingerprint, prints)
    return repeated, resembled


def _stored_fingerprints(arrivals: Sequence[PostFacts]) -> Originals:
    times = [arrival.at for arrival in arrivals]
    rows = Fingerprint.objects.filter(
        in_values("value", {value for arrival in arrivals for value in arrival.wording.prints}),
        at__range=(min(times) - COPIED_WITHIN, max(times) + COPIED_WITHIN),
    )
    originals = Originals()
    for row in rows.order_by("value", "at").values_list("value", "post", "at"):
        originals.add(*row)
    return originals


def _file_lookalikes(arrivals: Sequence[PostFacts], resembled: Mapping[int, int]) -> dict[int, int]:
    """Stores them, and maps those that are taken for copies to the first post in their words."""
    stored = Lookalike.objects.filter(in_values("post", set(resembled.values())))
    first_of = dict(stored.values_list("post", "first_post_id"))
    by_first: dict[int, list[PostFacts]] = defaultdict(list)
    for new in arrivals:
        other = resembled[new.post.pk]
        first_of[new.post.pk] = first_of.get(other, other)
        by_first[first_of[new.post.pk]].append(new)

    copied, originals = {}, _originals_of(by_first)
    for first, alike in by_first.items():
        earlier = Lookalike.objects.filter(first_post_id=first)
        size = 1 + earlier.count() + len(alike)
        if is_flood := size >= min(new.wording.flood_size for new in alike):
            _join_flood(first)
        authors = set() if is_flood else _authors_in_the_words_of(first)
        for new in alike:
            if is_flood or new.wording.author in authors:
                copied[new.post.pk] = originals.get(first, first)
            authors |= {new.wording.author} - {None}
        rows = [{"post": new.post.pk} for new in alike]
        insert_new(Lookalike, rows, first_post_id=first, in_flood=is_flood)
    return copied


def _authors_in_the_words_of(first: int) -> set[int | None]:
    others = Lookalike.objects.filter(first_post_id=first).values_list("post", flat=True)
    return {each.wording.author for each in read_post_facts([first, *others]).values()} - {None}


def _join_flood(first: int) -> None:
    doubted = Lookalike.objects.filter(first_post_id=first, in_flood=False)
    unseen = doubted.filter(recent("post__received_at", REFILED_WITHIN))
    if post_ids := list(unseen.values_list("post", flat=True)):
        Report.objects.filter(post__in=post_ids).update(placement_hash=0)  # so that they move
        request_grouping(post_ids)
    doubted.update(in_flood=True)


def _originals_of(post_ids: Collection[int]) -> dict[int, int]:
    """For those of the posts that are filed as copies.

    One that an editor has split off becomes an original, so that its own copies follow it.
    """
    reports = Report.objects.filter(in_values("post", post_ids), ~Q(post=F("original_post_id")))
    originals = {}
    for post, incident, original, standing in reports.values_list(
        "post", "incident", "original_post_id", "standing"
    ):
        if standing == Standing.COPY:
            originals[post] = original
        else:
            moved = Report.objects.filter(incident=incident, original_post_id=original)
            moved.update(original_post_id=post)
    return originals
