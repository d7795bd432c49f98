"""Checking the rules against the incidents that live posts have changed.

The rules are matched first, and a short transaction then writes the alerts. So scoring does not
wait for the rules, and two processes never alert twice for the same thing.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from classifier.labels import Importance
from newsroom.alerts.models import Alert, AlertReason, AlertRule, Destination
from newsroom.alerts.outbox import lock_destinations, queue_alert, recent_alerts
from newsroom.alerts.policy import (
    Conditions,
    FirstHandReport,
    IncidentState,
    LastAlert,
    first_hand_reports,
)
from newsroom.incidents.models import AlertCheck, Incident, Report, Status
from newsroom.incidents.queue import ALERT_QUEUE
from newsroom.jobs.leases import Lease

# A source that catches up after a long stop brings live posts that are no longer news.
STALE_AFTER = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class _RuleMatch:
    incident: int
    state: IncidentState
    rule: AlertRule
    destination: Destination
    matching: list[FirstHandReport]  # those that match the rule's query

    def alert(self, reason: AlertReason) -> Alert:
        return Alert(
            destination=self.destination,
            incident_id=self.incident,
            rule=self.rule,
            reason=reason,
            post_id=self._report_to_quote(reason).post,
            witnesses=max(1, len(self.state.witnesses)),
            life_at_risk=self.state.life_at_risk,
            last_report=self.state.reports[-1].id,
        )

    def _report_to_quote(self, reason: AlertReason) -> FirstHandReport:
        if reason == AlertReason.GROWN:
            return self.matching[-1]
        urgent = [report for report in self.state.reports if report.life_at_risk]
        return max(urgent or self.matching, key=_weight)


def _weight(report: FirstHandReport) -> tuple[int, float]:
    """So that an alert quotes the post whose grade raised it."""
    return Importance(report.importance or Importance.ROUTINE).grade, report.score


def raise_alerts() -> bool:
    """Check one batch. Returns False if no incident was waiting."""
    return bool(ALERT_QUEUE.process_next(_check))


def _check(lease: Lease[AlertCheck]) -> None:
    incident_ids = lease.rows().values_list(
        Coalesce("incident__merged_into", "incident"), flat=True
    )
    matches = list(_rule_matches(set(incident_ids)))
    with transaction.atomic():
        if matches:
            lock_destinations()
            _queue_alerts(matches)
        lease.rows().delete()


def _rule_matches(incident_ids: Collection[int]) -> Iterator[_RuleMatch]:
    """The best ranked first, since in a surge only the first few are sent singly."""
    if not (states := _incident_states(incident_ids)):
        return
    reports = first_hand_reports().filter(incident__in=list(states), live=True)
    rules = AlertRule.objects.filter(enabled=True).prefetch_related("destinations")
    all_conditions = [Conditions.of(rule, reports) for rule in rules]
    for id, state in states.items():
        reached: set[Destination] = set()
        for conditions in all_conditions:
            if conditions.are_met(state) and (
                matching := [*filter(conditions.matches_query, state.reports)]
            ):
                for destination in set(conditions.rule.destinations.all()) - reached:
                    reached.add(destination)
                    yield _RuleMatch(id, state, conditions.rule, destination, matching)


def _queue_alerts(matches: list[_RuleMatch]) -> None:
    last_alerts = _last_alerts(list({match.incident for match in matches}))
    recent = {each: recent_alerts(each) for each in {match.destination for match in matches}}
    for match in matches:
        state, destination = match.state, match.destination
        if reason := state.reason_to_alert(last_alerts.get((match.incident, destination.pk))):
            queue_alert(match.alert(reason), held=state.is_held(recent[destination]))
            recent[destination] += not state.life_at_risk


def _incident_states(incident_ids: Collection[int]) -> dict[int, IncidentState]:
    """Counts only live posts, so that an import never contributes to an alert."""
    incidents = Incident.objects.filter(id__in=incident_ids).exclude(status=Status.DISMISSED)
    rows = incidents.order_by("-rank").values_list("id", "category", "area")
    states = {id: IncidentState(category, area) for id, category, area in rows}
    reports = first_hand_reports().filter(incident__in=list(states), live=True)
    for report in sorted(map(FirstHandReport._make, reports.values_list(*FirstHandReport._fields))):
        states[report.incident].add(report)
    cutoff = (timezone.now() - STALE_AFTER).timestamp()
    return {id: state for id, state in states.items() if any(r.at > cutoff for r in state.reports)}


def _last_alerts(incident_ids: list[int]) -> dict[tuple[int, int], LastAlert]:
    """By incident and destination. An alert also counts where its incident or post has moved."""
    parts = Incident.objects.filter(Q(id__in=incident_ids) | Q(merged_into__in=incident_ids))
    posts = Report.objects.filter(incident__in=incident_ids).values("post")
    rows = Alert.objects.filter(Q(incident__in=parts) | Q(post__in=posts)).values_list(
        "destination",
        "last_report",
        "life_at_risk",
        *("incident", "incident__merged_into", "post__report__incident"),
    )
    last: dict[tuple[int, int], LastAlert] = {}
    for destination, last_report, life_at_risk, *incidents in rows:
        for id in filter(None, incidents):
            before = last.get((id, destination), LastAlert(0, False))
            last[id, destination] = LastAlert(
                max(before.last_report, last_report), before.life_at_risk or life_at_risk
            )
    return last
