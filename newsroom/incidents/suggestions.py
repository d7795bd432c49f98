"""Merges that the grouping leaves to an editor."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from classifier.grouping.limits import may_suggest
from classifier.grouping.profile import Profile
from classifier.grouping.sorter import Sorter
from newsroom.db.bulk import in_values, insert_new
from newsroom.incidents.models import Incident, MergeSuggestion

PER_INCIDENT = 3


class Suggestion(NamedTuple):
    other: Incident
    chance: float


def suggestions_for(incidents: Collection[Incident]) -> dict[int, list[Suggestion]]:
    """By incident, the likeliest first. Those with none are left out."""
    by_id = {incident.pk: incident for incident in incidents}
    pairs = list(
        _involving(by_id).order_by("-chance", "id").values_list("older", "newer", "chance")
    )
    listed = Incident.objects.listed().select_related("best_post").defer("profile")
    others = listed.in_bulk({id for pair in pairs for id in pair[:2]})
    found = defaultdict(list)
    for older, newer, chance in pairs:
        if older in others and newer in others and newer not in others[older].apart_from:
            found[older].append(Suggestion(others[newer], chance))
            found[newer].append(Suggestion(others[older], chance))
    return {id: found[id][:PER_INCIDENT] for id in by_id if found[id]}


def save_suggestions(
    sorter: Sorter, grown: Mapping[int, Profile], known: Mapping[int, Profile]
) -> None:
    """Add a round's own, and drop those that the new posts of `grown` incidents rule out."""
    stored = _involving([*grown, *(gone.id for gone in sorter.merged if gone.id)])
    found = [
        (known[older], known[newer], chance)
        for older, newer, chance in stored.values_list("older", "newer", "chance")
        if older in known and newer in known
    ]
    found += [(one, other, chance) for (one, other), chance in sorter.suggested.items()]
    chances = {}  # the latest of each pair
    for *pair, chance in found:
        one, other = map(sorter.survivor, pair)
        if one is not other and one.posts and other.posts and may_suggest(one, other):
            chances[tuple(sorted([one.id or 0, other.id or 0]))] = chance
    rows, counts = [], Counter[int]()
    for (older, newer), chance in sorted(chances.items(), key=lambda pair: -pair[1]):
        if max(counts[older], counts[newer]) < PER_INCIDENT:
            counts.update([older, newer])
            rows.append({"older": older, "newer": newer, "chance": chance})
    stored.delete()
    insert_new(MergeSuggestion, rows)


def _involving(ids: Collection[int]) -> QuerySet[MergeSuggestion]:
    return MergeSuggestion.objects.filter(in_values("older", ids) | in_values("newer", ids))
