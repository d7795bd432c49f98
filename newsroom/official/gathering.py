"""Gathering the posts that say only "it shook" in their quake's incident, and so for eruptions."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from classifier.labels import Category
from classifier.signals.places.areas import area_of
from newsroom.db.bulk import in_values
from newsroom.incidents.merging import move_reports
from newsroom.incidents.models import Incident, Report
from newsroom.official.event_incidents import FELT_FOR, describe_incident
from newsroom.official.models import OCCURRENCES, EventKind, OfficialEvent

EARLY = timedelta(minutes=1)  # clocks differ
GREAT_FELT_FOR = timedelta(days=2)  # for the posts that no later bulletin explains


def gather_around(event: OfficialEvent) -> None:
    """After a bulletin, which usually comes after the first posts."""
    start, end = event.occurred_at - EARLY, event.occurred_at + _felt_for(event)
    incidents = Incident.objects.filter(category=Category.QUAKE, last_at__gte=start)
    during = (start.timestamp(), end.timestamp())
    gather(Report.objects.filter(incident__in=incidents, at__range=during))


def gather(reports: QuerySet[Report]) -> None:
    """Hold the `GroupingLock`. Damage and harm stay in local incidents of their own."""
    told = reports.filter(
        Q(post__subject__in=OCCURRENCES) | Q(post__subject="", incident__subject__in=OCCURRENCES),
        category=Category.QUAKE,
        damage=0,
        harm="",
        life_at_risk=False,
        fixed=False,
    )
    columns = ("id", "at", "prefecture", "incident", "incident__subject", "post__subject")
    if not (rows := list(told.values_list(*columns, named=True))):
        return
    events = _events_during([datetime.fromtimestamp(row.at, UTC) for row in rows])
    by_event = defaultdict(list)
    for row in rows:
        if event := _likeliest(events, row):
            by_event[event].append(row)
    for event, own in by_event.items():
        _gather_in(event, own)


def _felt_for(event: OfficialEvent) -> timedelta:
    return GREAT_FELT_FOR if event.is_great else FELT_FOR


def _events_during(times: list[datetime]) -> list[OfficialEvent]:
    felt = Q(intensity__isnull=False) | Q(kind=EventKind.ERUPTION)
    during = (min(times) - GREAT_FELT_FOR, max(times) + EARLY)
    return list(OfficialEvent.objects.filter(felt, cancelled=False, occurred_at__range=during))


def _likeliest(events: Iterable[OfficialEvent], report: Any) -> OfficialEvent | None:
    """Of two at once the stronger, so that a faint quake never makes its posts routine."""
    at, area = datetime.fromtimestamp(report.at, UTC), area_of([report.prefecture])
    possible = [
        event
        for event in events
        if event.kind == (report.post__subject or report.incident__subject)
        and -EARLY <= at - event.occurred_at <= _felt_for(event)
        and (area & event.area or not area)
    ]
    return max(
        possible,
        key=lambda each: (at - each.occurred_at <= FELT_FOR, each.intensity or 0, each.occurred_at),
        default=None,
    )


def _gather_in(event: OfficialEvent, reports: list[Any]) -> None:
    sources = Incident.objects.filter(in_values("id", {report.incident for report in reports}))
    # Those that its posts began before the bulletin came. The first keeps its address and notes.
    own = sources.filter(official__isnull=True, first_at__gte=event.occurred_at - EARLY)
    first = own.filter(subject=event.kind, harm="", damage=0).order_by("-handled", "first_at")
    incident = event.incident or describe_incident(event, first.first())
    target = incident.merged_into or incident
    # What an editor is working on stays whole.
    staying = {target.pk, *own.filter(handled=True).values_list("id", flat=True)}
    if moving := [report.id for report in reports if report.incident not in staying]:
        move_reports(Report.objects.filter(in_values("id", moving)), target)
