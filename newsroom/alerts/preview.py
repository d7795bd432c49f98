"""How often a rule would have fired, by replaying the last week's reports in time order."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

from newsroom.alerts.models import AlertReason, AlertRule
from newsroom.alerts.pleas import HeardPleas, read_pleas
from newsroom.alerts.policy import (
    DIGEST_AFTER,
    SURGE_WINDOW,
    Conditions,
    FirstHandReport,
    IncidentState,
    LastAlert,
    first_hand_reports,
    is_urgent,
)
from newsroom.incidents.models import Incident

DAYS = 7
MAX_REPORTS = 20_000
EXAMPLES = 5


@dataclass(frozen=True, slots=True)
class Firing:
    incident: int
    at: datetime
    reason: AlertReason
    witnesses: int
    held: bool


@dataclass(slots=True)
class AlertPreview:
    since: datetime
    firings: list[Firing] = field(default_factory=list)

    @property
    def incidents(self) -> int:
        return len({firing.incident for firing in self.firings})

    @property
    def held(self) -> int:
        return sum(firing.held for firing in self.firings)

    @property
    def digests(self) -> int:
        count, digest_at = 0, None
        for firing in self.firings:
            if firing.held and (not digest_at or firing.at > digest_at):
                count, digest_at = count + 1, firing.at + DIGEST_AFTER
        return count

    @property
    def days(self) -> list[tuple[date, int]]:
        counts = Counter(timezone.localdate(firing.at) for firing in self.firings)
        first = timezone.localdate(self.since)
        days = (first + timedelta(n) for n in range((timezone.localdate() - first).days + 1))
        return [(day, counts[day]) for day in days]

    @property
    def examples(self) -> list[tuple[Firing, Incident]]:
        latest = self.firings[::-1][:EXAMPLES]
        incidents = Incident.objects.defer("profile").in_bulk([each.incident for each in latest])
        return [(each, incidents[each.incident]) for each in latest if each.incident in incidents]


class History:
    """Imported posts count as if they had come live, so that a new desk can tune on its archive."""

    def __init__(self) -> None:
        self.since = timezone.now() - timedelta(DAYS)
        incidents = Incident.objects.filter(last_at__gte=self.since)
        recent = first_hand_reports().filter(incident__in=incidents, at__gte=self.since.timestamp())
        columns = (*FirstHandReport._fields, "incident__category", "incident__area")
        rows = list(recent.order_by("-at", "-id").values_list(*columns)[:MAX_REPORTS])[::-1]
        self._first_hand = [FirstHandReport(number, *row[1:-2]) for number, row in enumerate(rows)]
        self._incidents = {row[1]: row[-2:] for row in rows}
        if len(rows) == MAX_REPORTS:
            self.since = datetime.fromtimestamp(self._first_hand[0].at, UTC)
        self._reports = recent.filter(at__gte=self.since.timestamp() - 1)
        self._pleas = {plea.post: plea for plea in read_pleas(self._reports)}

    def preview(self, rule: AlertRule) -> AlertPreview:
        conditions = Conditions.of(rule, self._reports)
        states = {
            id: IncidentState(*category_and_area)
            for id, category_and_area in self._incidents.items()
        }
        preview, matched = AlertPreview(self.since), set()
        heard = HeardPleas()
        last_alerts: dict[int, LastAlert] = {}
        ordinary: list[float] = []  # the times of alerts that are not urgent
        for report in self._first_hand:
            id, state = report.incident, states[report.incident]
            state.add(report)
            if conditions.matches_query(report):
                matched.add(id)
            plea, last = self._pleas.get(report.post), last_alerts.get(id)
            if plea and conditions.hear(plea, state) and heard.is_new(plea):
                heard.add(plea)
                reason, urgent = plea.reason, True
            elif (
                id in matched and conditions.are_met(state) and (new := state.reason_to_alert(last))
            ):
                reason, urgent = new, is_urgent(new, report)
            else:
                continue
            last_alerts[id] = LastAlert(report.id)
            earlier = bisect_right(ordinary, report.at - SURGE_WINDOW.total_seconds())
            held = not urgent and state.is_held(last, len(ordinary) - earlier)
            at = datetime.fromtimestamp(report.at, UTC)
            preview.firings.append(Firing(id, at, reason, len(state.witnesses), held))
            if not urgent:
                ordinary.append(report.at)
        return preview
