"""What an authority has established about an incident. It overrules posts, but not editors."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypedDict

from classifier.labels import Importance


class PlaceColumns(TypedDict):
    place: str
    area: int
    lat: float | None
    lon: float | None


class OfficialFacts(TypedDict):
    """As stored in `Incident.official`. Times are in seconds since 1970."""

    names: dict[str, str]  # its headline, by language
    invented: bool  # by the demo
    subject: str
    where: PlaceColumns
    at: float
    felt_until: float  # later posts may be about something new
    importance: str  # routine is the most that it has; any other grade, the least
    severity: int  # of a disaster's quakes the most severe heads it; 0 if it makes no disaster


def with_official_facts(
    columns: Mapping[str, Any], facts: OfficialFacts | None, settled: PlaceColumns | None
) -> dict[str, Any]:
    """`columns` are those that an incident's posts give."""
    if not facts:
        # Only for as long as the posts leave it open, with this place among their readings.
        is_open = settled and columns["area"].bit_count() > 1 and columns["area"] & settled["area"]
        return {**columns, **settled} if settled and is_open else dict(columns)
    at = datetime.fromtimestamp(facts["at"], UTC)
    return {
        **columns,
        **facts["where"],
        "category": "quake",
        "subject": facts["subject"],
        "first_at": at,
        "last_at": max(at, columns["last_at"]),
        "importance": _importance(columns, facts),
    }


def _importance(columns: Mapping[str, Any], facts: OfficialFacts) -> Importance:
    official = Importance(facts["importance"])
    told = Importance(columns["importance"] or Importance.ROUTINE)
    # Grave posts after its time may be of a stronger quake whose bulletin we have not had.
    goes_on = columns["last_at"].timestamp() > facts["felt_until"]
    is_news = told.grade >= Importance.NEWS.grade
    unexplained = columns["harm"] or columns["damage"] or (goes_on and is_news)
    if official == Importance.ROUTINE and not unexplained:
        return official
    return max(official, told, key=lambda importance: importance.grade)
