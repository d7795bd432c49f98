"""The stored incidents that a round's posts are compared with."""

import json
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from classifier.grouping.profile import Profile
from classifier.grouping.subjects import LONGEST_HOURS, LONGEST_PATIENCE_HOURS
from newsroom.db.bulk import in_values
from newsroom.incidents.models import Incident

MAX_CANDIDATES = 3_000  # the latest

# The last round's profiles as stored and as parsed, by incident. A round changes few of them.
_parsed_profiles: dict[int, tuple[list[Any], Profile]] = {}


def candidate_profiles(times: Sequence[float], also: Iterable[int]) -> dict[int, Profile]:
    """Of the incidents near `times`, which are in order, and of those in `also`. Latest last."""
    global _parsed_profiles
    current = Incident.objects.filter(_around(times), merged_into__isnull=True)
    rows = list(_rows(current).order_by("-last_at", "-id")[:MAX_CANDIDATES])[::-1]
    rows += _rows(Incident.objects.filter(in_values("id", set(also))))
    parsed = {}
    for id, *row in rows:
        stored, profile = _parsed_profiles.get(id, (None, None))
        parsed[id] = row, profile if profile and stored == row else _parse(id, *row)
    _parsed_profiles = parsed
    return {id: copy(profile) for id, (_, profile) in parsed.items()}


def _rows(incidents: QuerySet[Incident]) -> QuerySet[Any]:
    texts = (Cast(name, TextField()) for name in ("profile", "apart_from"))
    marked = incidents.annotate(
        kept=Q(handled=True) | Q(official__isnull=False),
        confirmed=Q(pinned=True) | Q(place_confirmed=True),
    )
    return marked.values_list("id", *texts, "kept", "confirmed")


def _parse(id: int, stored: str, apart_from: str, handled: bool, confirmed: bool) -> Profile:
    profile = Profile.from_json(json.loads(stored), id)
    profile.apart_from = tuple(json.loads(apart_from))
    profile.handled, profile.confirmed = bool(handled or profile.apart_from), bool(confirmed)
    return profile


def _around(times: Sequence[float]) -> Q:
    gap, longest = LONGEST_PATIENCE_HOURS * 3600, LONGEST_HOURS * 3600
    periods: list[list[float]] = []
    for at in times:
        if periods and at - periods[-1][1] < longest:
            periods[-1][1] = at
        else:
            periods.append([at, at])
    around = Q()
    for start, end in periods:
        around |= Q(
            last_at__range=(_time(start - gap), _time(end + longest)),
            first_at__lte=_time(end + gap),
        )
    return around


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
