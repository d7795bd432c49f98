"""The text of a delivery, in the active language."""

from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings
from django.db.models import Prefetch, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from newsroom.alerts.models import Alert, AlertReason, Delivery, DeliveryKind, Outage, OutageSubject
from newsroom.incidents.models import Incident, Status

# These keep the longest message within the 1,000 characters that Teams accepts.
HEADLINE_LENGTH = 50
QUOTATION_LENGTH = 200
DIGEST_LINES = 8


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Words in a message that come from posts: an alert's quotation, or else its headline."""

    line: int  # 0 is the title
    text: str
    alert: Alert
    is_quotation: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    lines: list[str]
    path: str  # of the page that it links to
    excerpts: list[Excerpt] = field(default_factory=list)


def with_alerts(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """Prefetch everything that `message_for` reads."""
    alerts = Alert.objects.select_related("incident__merged_into", "post", "rule")
    alerts = alerts.defer("incident__profile", "incident__merged_into__profile").order_by("id")
    return deliveries.select_related("destination", "outage").prefetch_related(
        Prefetch("alerts", alerts)
    )


def incident_of(alert: Alert) -> Incident:
    return alert.incident.merged_into or alert.incident


def current_alerts(delivery: Delivery) -> list[Alert]:
    """One for each incident that is not dismissed and still has a witness, the largest first."""
    latest = {incident_of(alert): alert for alert in delivery.alerts.all()}
    current = [
        alert
        for incident, alert in latest.items()
        if incident.witnesses and incident.status != Status.DISMISSED
    ]
    return sorted(current, key=lambda alert: -alert.witnesses)


def message_for(delivery: Delivery) -> Message | None:
    """None if none of its alerts is still current."""
    if delivery.form == DeliveryKind.TEST:
        line = _("This is a test. Alerts from the desk will arrive here.")
        return Message(_with_demo_prefix(_("Test")), [line], reverse("alerts:log"))
    if delivery.outage:
        return _outage(delivery.outage, recovered=delivery.form == DeliveryKind.RECOVERED)
    if not (alerts := current_alerts(delivery)):
        return None
    return _digest(delivery, alerts) if alerts[1:] else _single(alerts[0])


def _single(alert: Alert) -> Message:
    reason = AlertReason.LIFE.label if alert.life_at_risk else alert.get_reason_display()
    facts = [_witnesses(alert), _time(alert.created_at)]
    if alert.life_at_risk and alert.reason == AlertReason.GROWN:
        facts.insert(0, alert.get_reason_display())
    lines, excerpts = [" · ".join(facts)], [Excerpt(0, _headline(alert), alert)]
    if post := alert.post:
        lines[0] += f" · {post.get_verification_display()}"
        lines.append(f"「{_one_line(post.text, QUOTATION_LENGTH)}」")
        excerpts.append(Excerpt(len(lines), lines[-1], alert, is_quotation=True))
    title = _with_demo_prefix(f"{reason}: {_headline(alert)}")
    return Message(title, lines, incident_of(alert).get_absolute_url(), excerpts)


def _digest(delivery: Delivery, alerts: list[Alert]) -> Message:
    since = _time(min(alert.created_at for alert in alerts))
    title = _("Digest: %(count)s incidents since %(time)s") % {"count": len(alerts), "time": since}
    excerpts = [
        Excerpt(line, _headline(alert), alert)
        for line, alert in enumerate(alerts[:DIGEST_LINES], 1)
    ]
    lines = [f"{each.text} ({_witnesses(each.alert)})" for each in excerpts]
    if more := len(alerts[DIGEST_LINES:]):
        lines.append(_("and %(count)s more") % {"count": more})
    path = reverse("alerts:delivery", args=[delivery.pk])
    return Message(_with_demo_prefix(title), lines, path, excerpts)


def _outage(outage: Outage, *, recovered: bool) -> Message:
    if outage.subject == OutageSubject.QUEUE:
        return _stalled_queue(outage, recovered=recovered)
    what = (
        _("Source “%(name)s”")
        if outage.subject == OutageSubject.SOURCE
        else _("Process “%(name)s”")
    )
    what %= {"name": _one_line(outage.name, HEADLINE_LENGTH)}
    if outage.host:
        what += f" ({_one_line(outage.host, HEADLINE_LENGTH)})"
    title = _("%(what)s is back") if recovered else _("%(what)s has gone quiet")
    times = {"since": _time(outage.since), "until": outage.ended_at and _time(outage.ended_at)}
    line = (
        _("It was quiet from %(since)s to %(until)s.")
        if outage.ended_at
        else _("Nothing has been heard from it since %(since)s.")
    )
    page = "live:sources" if outage.subject == OutageSubject.SOURCE else "ops:status"
    return Message(_with_demo_prefix(title % {"what": what}), [line % times], reverse(page))


def _stalled_queue(outage: Outage, *, recovered: bool) -> Message:
    title = _("Queue “%(name)s” has caught up") if recovered else _("Queue “%(name)s” is stalled")
    line = _("Work was held up from %(since)s.") % {"since": _time(outage.since)}
    return Message(_with_demo_prefix(title % {"name": outage.name}), [line], reverse("ops:status"))


def _with_demo_prefix(title: str) -> str:
    return _("Demo · %(title)s") % {"title": title} if settings.DEMO else title


def _headline(alert: Alert) -> str:
    return _one_line(incident_of(alert).headline, HEADLINE_LENGTH)


def _witnesses(alert: Alert) -> str:
    count = alert.witnesses
    return ngettext("%(count)s witness", "%(count)s witnesses", count) % {"count": count}


def _time(time: datetime) -> str:
    """With the date, if a retry has taken it past midnight."""
    local = timezone.localtime(time)
    return f"{local:%H:%M}" if local.date() == timezone.localdate() else f"{local:%m/%d %H:%M}"


def _one_line(text: str, length: int) -> str:
    """Collapse line breaks, so that a post cannot imitate a line of the message."""
    # Truncator does not count combining marks, of which a post may have thousands.
    return Truncator(" ".join(text.split())[: length + 1]).chars(length)
