"""Bringing the standings of reports, and their incidents' counts, up to date."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from newsroom.db.bulk import in_values, update_rows
from newsroom.db.prepared import prepared
from newsroom.incidents.models import Report
from newsroom.incidents.tally import CREDITED, Standing, TallyEntry, count, with_standings


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The reports of some posts, taken before they are added, changed, moved or deleted."""

    post_ids: Collection[int]
    entries: list[TallyEntry]


@dataclass(frozen=True, slots=True)
class Counted:
    counts: Counter[str]
    former: Counter[str]  # before the change
    recredited: bool  # a report has begun or ceased to describe the incident


def snapshot(post_ids: Collection[int]) -> Snapshot:
    return Snapshot(post_ids, _read("post", post_ids))


def count_reports(
    stored: Mapping[int, Mapping[str, int]], changed: Snapshot | None
) -> dict[int, Counted]:
    """Each incident's counts, from its stored ones and the change. Without both, from scratch."""
    whole = {id for id, counts in stored.items() if not (changed and counts)}
    after = _read("incident", whole)
    before = list(after)
    if changed:
        before = [entry for entry in after if entry.post not in changed.post_ids]
        before += [entry for entry in changed.entries if entry.incident in whole]
        were, are = _affected(changed, stored.keys() - whole)
        before, after = before + were, after + are

    old, new = _by_incident(before), _by_incident(after)
    counted, rows = {}, []
    for id in stored:
        settled = with_standings(new[id])
        moved = [(a, b) for a, b in zip(sorted(new[id]), settled, strict=True) if a != b]
        rows += [{"id": entry.id, "standing": entry.standing} for _, entry in moved]
        former = count(old[id]) if id in whole else Counter(stored[id])
        counts = former + count(settled) - count(old[id])
        recredited = any((a.standing in CREDITED) != (b.standing in CREDITED) for a, b in moved)
        counted[id] = Counted(counts, former, recredited)
    update_rows(Report, rows)
    return counted


def _affected(
    changed: Snapshot, incident_ids: Collection[int]
) -> tuple[list[TallyEntry], list[TallyEntry]]:
    """The changed reports and all whose standing depends on them: as they were, and as they are."""

    def ours(entries: Iterable[TallyEntry]) -> list[TallyEntry]:
        return [entry for entry in entries if entry.incident in incident_ids]

    before, after = ours(changed.entries), ours(_read("post", changed.post_ids))
    # Copies are read only when one of them may have to take its original's place.
    unmoved = set(map(_position, after))
    vacated = {
        entry.original_post_id
        for entry in before
        if entry.standing != Standing.COPY and _position(entry) not in unmoved
    }
    originals = {entry.original_post_id for entry in (*before, *after)}
    peers = ours(_read("original_post_id", originals, copies=False))
    peers += ours(_read("original_post_id", vacated))
    authors = {entry.author_hash for entry in (*before, *after, *peers) if entry.author_hash}
    peers += ours(_read("author_hash", authors, copies=False))
    others = {entry for entry in peers if entry.post not in changed.post_ids}
    return [*before, *others], [*after, *others]


def _position(entry: TallyEntry) -> tuple[object, ...]:
    """All that decides which report comes first among those with one original."""
    return entry.post, entry.incident, entry.at, entry.original_post_id, entry.claim


def _read(column: str, values: Collection[int], *, copies: bool = True) -> list[TallyEntry]:
    return list(map(TallyEntry._make, _rows(values, column=column, copies=copies)))


@prepared
def _rows(values: Collection[int], *, column: str, copies: bool) -> QuerySet[Any]:
    reports = Report.objects.filter(in_values(column, values)).values_list(*TallyEntry._fields)
    return reports if copies else reports.exclude(standing=Standing.COPY)


def _by_incident(entries: Iterable[TallyEntry]) -> defaultdict[int, list[TallyEntry]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.incident].append(entry)
    return grouped
