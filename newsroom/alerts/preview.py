"""How often a rule would have fired, by replaying the last week's accounts in time order."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

from newsroom.alerts.conditions import Conditions
from newsroom.alerts.models import AlertReason, AlertRule
from newsroom.alerts.policy import (
    DIGEST_AFTER,
    SURGE_WINDOW,
    FirstHandReport,
    IncidentState,
    LastAlert,
    first_hand_reports,
)
from newsroom.incidents.models import Incident

DAYS = 7
MOST_ACCOUNTS = 20_000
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
        count, closes = 0, None
        for firing in self.firings:
            if firing.held and (not closes or firing.at > closes):
                count, closes = count + 1, firing.at + DIGEST_AFTER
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
        rows = list(recent.order_by("-at", "-id").values_list(*columns)[:MOST_ACCOUNTS])[::-1]
        self._accounts = [FirstHandReport(number, *row[1:-2]) for number, row in enumerate(rows)]
        self._incidents = {row[1]: row[-2:] for row in rows}
        if len(rows) == MOST_ACCOUNTS:
            self.since = datetime.fromtimestamp(self._accounts[0].at, UTC)
        self._reports = recent.filter(at__gte=self.since.timestamp() - 1)

    def preview(self, rule: AlertRule) -> AlertPreview:
        conditions = Conditions.of(rule, self._reports)
        situations = {id: IncidentState(*described) for id, described in self._incidents.items()}
        preview, wanted = AlertPreview(self.since), set()
        told: dict[int, LastAlert] = {}
        ordinary: list[float] = []  # when the alerts without a life at risk were raised
        for account in self._accounts:
            id, situation = account.incident, situations[account.incident]
            situation.hear(account)
            if conditions.wants(account):
                wanted.add(id)
            if id not in wanted or not conditions.hold_for(situation):
                continue
            if reason := situation.reason_to_alert(told.get(id)):
                told[id] = LastAlert(account.id, situation.life_at_risk)
                earlier = bisect_right(ordinary, account.at - SURGE_WINDOW.total_seconds())
                held = situation.is_held(len(ordinary) - earlier)
                at = datetime.fromtimestamp(account.at, UTC)
                preview.firings.append(Firing(id, at, reason, len(situation.witnesses), held))
                if not situation.life_at_risk:
                    ordinary.append(account.at)
        return preview
