"""Merges that the grouping leaves to an editor."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q

from newsroom.incidents.models import Incident, MergeSuggestion

MAX_SHOWN = 3


class Suggestion(NamedTuple):
    other: Incident
    chance: float


def suggestions_for(incidents: Collection[Incident]) -> dict[int, list[Suggestion]]:
    """By incident, the likeliest first. Those with none are left out."""
    by_id = {incident.pk: incident for incident in incidents}
    rows = MergeSuggestion.objects.filter(Q(older__in=list(by_id)) | Q(newer__in=list(by_id)))
    pairs = list(rows.order_by("-chance", "id").values_list("older", "newer", "chance"))
    listed = Incident.objects.listed().select_related("best_post").defer("profile")
    others = listed.in_bulk({id for pair in pairs for id in pair[:2]})
    found = defaultdict(list)
    for older, newer, chance in pairs:
        if older in others and newer in others and newer not in others[older].apart_from:
            found[older].append(Suggestion(others[newer], chance))
            found[newer].append(Suggestion(others[older], chance))
    return {id: found[id][:MAX_SHOWN] for id in by_id if found[id]}
