"""Checking the rules against the incidents that live posts have changed.

The reading is done first, and a short transaction then moves the cursor and writes the alerts. So
scoring does not wait for the rules, and of two processes that race only one writes.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from newsroom.alerts.conditions import Conditions
from newsroom.alerts.models import Alert, AlertReason, AlertRule, Cursor, Destination
from newsroom.alerts.outbox import queue_alert, recent_alerts
from newsroom.alerts.policy import FirstHandReport, IncidentState, LastAlert, first_hand_reports
from newsroom.incidents.matching.tally import Standing
from newsroom.incidents.models import Incident, Report, Status

INCIDENTS_A_ROUND = 100
REPORTS_A_ROUND = 2_000
# A source that catches up after a long stop brings live posts that are no longer news.
STALE_AFTER = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class _Finding:
    alert: Alert  # unsaved
    situation: IncidentState


def raise_alerts() -> bool:
    """One round. False if nothing has happened since the last."""
    cursor = Cursor.current()
    grown = Incident.objects.grown_since(cursor.growth).values_list("id", "growth")
    growths = dict(grown[:INCIDENTS_A_ROUND])
    new_reports = Report.objects.filter(id__gt=cursor.report).order_by("id")
    reports = list(new_reports.values_list("id", "incident", "standing", "live")[:REPORTS_A_ROUND])
    if not (growths or reports):
        return False
    # A witness's second post adds no witness, but may bring the place or word that a rule needs.
    retold = {id for _, id, standing, live in reports if live and standing == Standing.REPEAT}
    findings = list(_findings({*growths, *retold}))

    with transaction.atomic():
        unmoved = Cursor.objects.filter(pk=cursor.pk, growth=cursor.growth, report=cursor.report)
        if unmoved.update(
            growth=max(growths.values(), default=cursor.growth),
            report=reports[-1][0] if reports else cursor.report,
        ):
            _post(findings)
    return True


def _findings(incident_ids: Collection[int]) -> Iterator[_Finding]:
    """The best ranked first, since in a surge only the first few are sent singly."""
    if not (situations := _situations(incident_ids)):
        return
    reports = first_hand_reports().filter(incident__in=list(situations), live=True)
    rules = AlertRule.objects.filter(enabled=True).prefetch_related("destinations")
    all_conditions = [Conditions.of(rule, reports) for rule in rules]
    told = _told(list(situations))
    for id, situation in situations.items():
        reached: set[Destination] = set()
        for conditions in all_conditions:
            if not conditions.hold_for(situation):
                continue
            if not (wanted := list(filter(conditions.wants, situation.accounts))):
                continue
            for destination in set(conditions.rule.destinations.all()) - reached:
                reached.add(destination)
                if reason := situation.reason_to_alert(told.get((id, destination.pk))):
                    alert = Alert(
                        destination=destination,
                        incident_id=id,
                        rule=conditions.rule,
                        reason=reason,
                        post_id=_quotation(situation, wanted, reason).post,
                        witnesses=max(1, len(situation.witnesses)),
                        life_at_risk=situation.life_at_risk,
                        last_account=situation.accounts[-1].id,
                    )
                    yield _Finding(alert, situation)


def _situations(incident_ids: Collection[int]) -> dict[int, IncidentState]:
    """From live posts alone, so that an import neither causes an alert nor brings one nearer."""
    incidents = Incident.objects.filter(id__in=incident_ids).exclude(status=Status.DISMISSED)
    rows = incidents.order_by("-rank").values_list("id", "category", "area")
    situations = {id: IncidentState(category, area) for id, category, area in rows}
    reports = first_hand_reports().filter(incident__in=list(situations), live=True)
    for account in sorted(
        map(FirstHandReport._make, reports.values_list(*FirstHandReport._fields))
    ):
        situations[account.incident].hear(account)
    fresh = (timezone.now() - STALE_AFTER).timestamp()
    return {
        id: situation
        for id, situation in situations.items()
        if any(account.at > fresh for account in situation.accounts)
    }


def _told(incident_ids: list[int]) -> dict[tuple[int, int], LastAlert]:
    """By incident and destination. An alert follows its incident, and the post that it quoted."""
    parts = Incident.objects.filter(Q(id__in=incident_ids) | Q(merged_into__in=incident_ids))
    posts = Report.objects.filter(incident__in=incident_ids).values("post")
    rows = Alert.objects.filter(Q(incident__in=parts) | Q(post__in=posts)).values_list(
        "destination",
        "last_account",
        "life_at_risk",
        *("incident", "incident__merged_into", "post__report__incident"),
    )
    told: dict[tuple[int, int], LastAlert] = {}
    for destination, last_account, life_at_risk, *incidents in rows:
        for id in filter(None, incidents):
            before = told.get((id, destination), LastAlert(0, False))
            told[id, destination] = LastAlert(
                max(before.last_account, last_account), before.life_at_risk or life_at_risk
            )
    return told


def _quotation(
    situation: IncidentState, wanted: list[FirstHandReport], reason: AlertReason
) -> FirstHandReport:
    if reason == AlertReason.GROWN:
        return wanted[-1]
    pleas = [account for account in situation.accounts if account.life_at_risk]
    return max(pleas or wanted, key=lambda account: account.score)


def _post(findings: list[_Finding]) -> None:
    destinations = {finding.alert.destination for finding in findings}
    recent = {destination: recent_alerts(destination) for destination in destinations}
    for finding in findings:
        destination = finding.alert.destination
        queue_alert(finding.alert, held=finding.situation.is_held(recent[destination]))
        recent[destination] += not finding.alert.life_at_risk
