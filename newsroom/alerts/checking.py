"""Checking the rules against the incidents that have changed, and against the pleas in them.

The rules are matched first, and a short transaction then writes the alerts. So scoring does not
wait for the rules, and two processes never alert twice for the same thing.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from classifier.labels import Importance
from newsroom.alerts.models import PLEA_REASONS, Alert, AlertReason, AlertRule, Destination
from newsroom.alerts.outbox import lock_destinations, queue_alert, recent_alerts
from newsroom.alerts.pleas import HeardPleas, Plea, read_pleas, worth_hearing
from newsroom.alerts.policy import (
    Conditions,
    FirstHandReport,
    IncidentState,
    LastAlert,
    first_hand_reports,
    is_urgent,
)
from newsroom.db.bulk import in_values
from newsroom.incidents.copies import COPIED_WITHIN
from newsroom.incidents.models import AlertCheck, Incident, Report, Status
from newsroom.incidents.queue import ALERT_QUEUE
from newsroom.jobs.leases import Lease

# A source that catches up after a long stop brings live posts that are no longer news.
STALE_AFTER = timedelta(hours=2)
MAX_REPORTS = 2_000  # the newest of an incident that the rules look at; pleas have no such limit


@dataclass(frozen=True, slots=True)
class _RuleMatch:
    incident: int
    state: IncidentState
    conditions: Conditions
    destination: Destination
    plea: Plea | None  # or else the incident as a whole

    def alert(self, reason: AlertReason, post: int) -> Alert:
        return Alert(
            destination=self.destination,
            incident_id=self.incident,
            rule=self.conditions.rule,
            reason=reason,
            post_id=post,
            witnesses=max(1, len(self.state.witnesses), self.state.all_witnesses),
            life_at_risk=self.state.life_at_risk or bool(self.plea),
            last_report=self.state.reports[-1].id if self.state.reports else 0,
        )

    def report_to_quote(self, reason: AlertReason, last: LastAlert | None) -> FirstHandReport:
        matching = list(filter(self.conditions.matches_query, self.state.reports))
        if reason == AlertReason.GROWN:
            return matching[-1]
        if reason == AlertReason.FOLLOW_UP:
            newer = [each for each in self.state.reports if last and each.id > last.last_report]
            matching = newer or self.state.reports[-1:]
        # A plea has an alert of its own, at the desk of its place.
        return max(reversed(matching), key=lambda report: (not report.life_at_risk, report.weight))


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
            _queue_pleas([(match, match.plea) for match in matches if match.plea])
            _queue_incidents([match for match in matches if not match.plea])
        lease.rows().delete()


def _rule_matches(incident_ids: Collection[int]) -> Iterator[_RuleMatch]:
    """The best ranked first, since in a surge only the first few are sent singly."""
    if not (states := _incident_states(incident_ids)):
        return
    cutoff = (timezone.now() - STALE_AFTER).timestamp()
    live = Report.objects.filter(incident__in=list(states), live=True)
    rules = AlertRule.objects.filter(enabled=True).prefetch_related("destinations")
    all_conditions = [Conditions.of(rule, live) for rule in rules]

    def matches(id: int, plea: Plea | None) -> Iterator[_RuleMatch]:
        state = states[id]
        first_met: dict[Destination, Conditions] = {}
        for conditions in reversed(all_conditions):
            if conditions.hear(plea, state) if plea else conditions.hold_for(state):
                first_met |= dict.fromkeys(conditions.rule.destinations.all(), conditions)
        for destination, conditions in first_met.items():
            yield _RuleMatch(id, state, conditions, destination, plea)

    for plea in read_pleas(worth_hearing(live.filter(at__gt=cutoff))):
        yield from matches(plea.incident, plea)
    for id, state in states.items():
        if any(report.at > cutoff for report in state.reports):
            yield from matches(id, None)


def _queue_pleas(matches: Sequence[tuple[_RuleMatch, Plea]]) -> None:
    heard = {each: _heard_by(each) for each in {match.destination for match, _ in matches}}
    for match, plea in matches:
        if (known := heard[match.destination]).is_new(plea):
            # Only where those words have been heard already does a possible copy wait.
            held = plea.reason == AlertReason.POSSIBLE_COPY and known.has_its_words(plea)
            queue_alert(match.alert(plea.reason, plea.post), held=held, urgent=True)
            known.add(plea)


def _heard_by(destination: Destination) -> HeardPleas:
    since = timezone.now() - timedelta(seconds=COPIED_WITHIN)
    alerts = destination.alerts.filter(reason__in=PLEA_REASONS, created_at__gt=since)
    posts = set(alerts.exclude(post=None).values_list("post", flat=True))
    return HeardPleas(read_pleas(Report.objects.filter(in_values("post", posts))))


def _queue_incidents(matches: Sequence[_RuleMatch]) -> None:
    last_alerts = _last_alerts(list({match.incident for match in matches}))
    recent = {each: recent_alerts(each) for each in {match.destination for match in matches}}
    for match in matches:
        state, destination = match.state, match.destination
        last = last_alerts.get((match.incident, destination.pk))
        if reason := state.reason_to_alert(last):
            quoted = match.report_to_quote(reason, last)
            urgent = is_urgent(reason, quoted)
            held = not urgent and state.is_held(last, recent[destination])
            queue_alert(match.alert(reason, quoted.post), held=held, urgent=urgent)
            recent[destination] += not urgent


def _incident_states(incident_ids: Collection[int]) -> dict[int, IncidentState]:
    """Counts only live posts, so that an import never contributes to an alert."""
    incidents = Incident.objects.filter(id__in=incident_ids).exclude(status=Status.DISMISSED)
    states, small, settled = {}, [], set()
    rows: list[tuple[Any, ...]] = []
    reports = first_hand_reports().filter(live=True).values_list(*FirstHandReport._fields)
    for incident in incidents.order_by("-rank").defer("profile", "counts"):
        if incident.official and incident.importance == Importance.ROUTINE:
            settled.add(incident.pk)  # by a bulletin, however alarmed its posts are
        states[incident.pk] = state = IncidentState(incident.category, incident.area)
        if incident.status == Status.REPORTED and incident.follow_up and incident.follow_up_at:
            state.follow_up_at = incident.follow_up_at.timestamp()
        if incident.posts > MAX_REPORTS:
            state.all_witnesses = incident.witnesses
            rows += reports.filter(incident=incident).order_by("-at")[:MAX_REPORTS]
        else:
            small.append(incident.pk)
    rows += reports.filter(incident__in=small)
    for report in sorted(map(FirstHandReport._make, rows)):
        if report.incident in settled:
            report = report._replace(importance=Importance.ROUTINE)
        states[report.incident].add(report)
    return states


def _last_alerts(incident_ids: list[int]) -> dict[tuple[int, int], LastAlert]:
    """By incident and destination. An alert also counts where its incident or post has moved."""
    parts = Incident.objects.filter(Q(id__in=incident_ids) | Q(merged_into__in=incident_ids))
    posts = Report.objects.filter(incident__in=incident_ids).values("post")
    alerts = Alert.objects.filter(Q(incident__in=parts) | Q(post__in=posts))
    rows = alerts.order_by("last_report", "created_at").values_list(
        *("destination", "last_report", "created_at", "reason"),
        *("incident", "incident__merged_into", "post__report__incident"),
    )
    return {
        (id, destination): LastAlert(last_report, at.timestamp(), reason)
        for destination, last_report, at, reason, *incidents in rows
        for id in filter(None, incidents)
    }
