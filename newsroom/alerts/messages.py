"""The text of a delivery, in the active language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.conf import settings
from django.db.models import Prefetch, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from newsroom.alerts.models import (
    WORDED_ONCE,
    Alert,
    AlertReason,
    Delivery,
    DeliveryKind,
    Emergency,
    Outage,
    OutageSubject,
)
from newsroom.incidents.models import Incident, Status
from newsroom.incidents.tally import FIRST_HAND
from newsroom.posts.models import Post

HEADLINE_LENGTH = 80
QUOTATION_LENGTH = 200
DIGEST_LINES = 8


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Words in a message that come from posts: a quotation, or else a headline."""

    line: int  # 0 is the title
    text: str
    source: Post | Incident
    is_quotation: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    lines: list[str]
    path: str  # of the page that it links to
    excerpts: list[Excerpt] = field(default_factory=list)


def with_alerts(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """Prefetch everything that `message_for` reads."""
    alerts = Alert.objects.select_related("incident__merged_into", "post__report__incident", "rule")
    incidents = ("incident", "incident__merged_into", "post__report__incident")
    alerts = alerts.defer(*(f"{each}__profile" for each in incidents)).order_by("id")
    related = ("destination", "outage", "emergency__acknowledged_by", "sending")
    return deliveries.select_related(*related).prefetch_related(Prefetch("alerts", alerts))


def incident_of(alert: Alert) -> Incident:
    if alert.is_plea and (report := getattr(alert.post, "report", None)):
        return report.incident
    return alert.incident.merged_into or alert.incident


def current_alerts(delivery: Delivery) -> list[Alert]:
    """One for each incident, unless it is over. The most important first."""
    latest = {incident_of(alert): alert for alert in delivery.alerts.all()}
    return by_importance(filter(_is_current, latest.values()))


def by_importance(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: -incident_of(alert).rank)


def _is_current(alert: Alert) -> bool:
    if (incident := incident_of(alert)).status == Status.DISMISSED:
        return False
    if not alert.is_plea:
        return bool(incident.witnesses)
    report = getattr(alert.post, "report", None)
    return bool(report and report.life_at_risk and report.claim in FIRST_HAND)


def first_delivery(emergency: Emergency) -> Delivery | None:
    alerted = emergency.deliveries.exclude(form=DeliveryKind.ESCALATION)
    return with_alerts(alerted).order_by("id").first()


def in_each_language(word: Callable[[], Message | None]) -> dict[str, Message]:
    messages = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            if message := word():
                messages[language] = message
    return messages


def stored_message(delivery: Delivery) -> Message | None:
    """In the active language, if it was sent in that."""
    wordings = delivery.wordings
    if not (
        wording := wordings.get(translation.get_language()) or next(iter(wordings.values()), None)
    ):
        return None
    title, *lines = wording["lines"]
    return Message(title, lines, wording["path"])


def message_for(delivery: Delivery) -> Message | None:
    """None if none of its alerts is still current."""
    if delivery.form == DeliveryKind.TEST:
        line = _("This is a test. Alerts from the desk will arrive here.")
        return Message(with_demo_prefix(_("Test")), [line], reverse("alerts:log"))
    if delivery.form in WORDED_ONCE:
        return stored_message(delivery)
    if delivery.form == DeliveryKind.ESCALATION:
        return _escalation(delivery.emergency) if delivery.emergency else None
    if delivery.outage:
        return _outage(delivery.outage, recovered=delivery.form == DeliveryKind.RECOVERED)
    if not (alerts := current_alerts(delivery)):
        return None
    return _digest(delivery, alerts) if alerts[1:] else _single(alerts[0])


def _single(alert: Alert) -> Message:
    incident, post = incident_of(alert), alert.post
    facts, path = [clock_time(alert.created_at)], incident.get_absolute_url()
    if post and alert.is_plea:
        # Its incident may be a power cut, or lie where the plea that it resembles is from.
        headline = Excerpt(0, _place_of(post), post)
        if alert.reason == AlertReason.POSSIBLE_COPY:
            facts.insert(0, _("An earlier plea has the same words"))
            path = reverse("desk:post", args=[post.pk])
    else:
        headline = Excerpt(0, _headline(alert), incident)
        facts.insert(0, witnesses(alert.witnesses))
    if alert.reason == AlertReason.FOLLOW_UP and incident.follow_up:
        facts.insert(0, incident.get_follow_up_display())
    elif alert.reason == AlertReason.LIFE and incident.follow_up:
        facts.insert(0, str(AlertReason.FOLLOW_UP.label))
    lines, excerpts = [" · ".join(facts)], [headline]
    if post and post.text:
        lines[0] += f" · {post.get_verification_display()}"
        lines.append(f"「{one_line(post.text, QUOTATION_LENGTH)}」")
        excerpts.append(Excerpt(len(lines), lines[-1], post, is_quotation=True))
    title = with_demo_prefix(f"{alert.get_reason_display()}: {headline.text}")
    return Message(title, lines, path, excerpts)


def _place_of(post: Post) -> str:
    if not post.places:
        return _("place unknown")
    place = post.found_places[0]
    town = "" if place.municipality in place.name else place.municipality
    return one_line(town + place.name, HEADLINE_LENGTH)


def _escalation(emergency: Emergency) -> Message | None:
    first = None if emergency.acknowledged_at else first_delivery(emergency)
    if not (first and (message := message_for(first))):
        return None
    return replace(
        message,
        title=_("Not acknowledged · %(title)s") % {"title": message.title},
        path=reverse("alerts:delivery", args=[first.pk]),
    )


def _digest(delivery: Delivery, alerts: list[Alert]) -> Message:
    since = clock_time(min(alert.created_at for alert in alerts))
    title = _("Digest: %(count)s incidents since %(time)s") % {"count": len(alerts), "time": since}
    excerpts = [
        Excerpt(line, _headline(alert), incident_of(alert))
        for line, alert in enumerate(alerts[:DIGEST_LINES], 1)
    ]
    lines = list(map(_digest_line, alerts[:DIGEST_LINES]))
    if more := len(alerts[DIGEST_LINES:]):
        lines.append(_("and %(count)s more") % {"count": more})
    path = reverse("alerts:delivery", args=[delivery.pk])
    return Message(with_demo_prefix(title), lines, path, excerpts)


def _digest_line(alert: Alert) -> str:
    line = f"{_headline(alert)} ({witnesses(alert.witnesses)})"
    is_follow_up = alert.reason == AlertReason.FOLLOW_UP
    return f"{alert.get_reason_display()}: {line}" if is_follow_up else line


def _outage(outage: Outage, *, recovered: bool) -> Message:
    if outage.subject == OutageSubject.QUEUE:
        return _stalled_queue(outage, recovered=recovered)
    what = (
        _("Source “%(name)s”")
        if outage.subject == OutageSubject.SOURCE
        else _("Process “%(name)s”")
    )
    what %= {"name": one_line(outage.name, HEADLINE_LENGTH)}
    if outage.host:
        what += f" ({one_line(outage.host, HEADLINE_LENGTH)})"
    title = _("%(what)s is back") if recovered else _("%(what)s has gone quiet")
    times = {
        "since": clock_time(outage.since),
        "until": outage.ended_at and clock_time(outage.ended_at),
    }
    line = (
        _("It was quiet from %(since)s to %(until)s.")
        if outage.ended_at
        else _("Nothing has been heard from it since %(since)s.")
    )
    page = "live:sources" if outage.subject == OutageSubject.SOURCE else "ops:status"
    return Message(with_demo_prefix(title % {"what": what}), [line % times], reverse(page))


def _stalled_queue(outage: Outage, *, recovered: bool) -> Message:
    title = _("Queue “%(name)s” has caught up") if recovered else _("Queue “%(name)s” is stalled")
    line = _("Work was held up from %(since)s.") % {"since": clock_time(outage.since)}
    return Message(with_demo_prefix(title % {"name": outage.name}), [line], reverse("ops:status"))


def with_demo_prefix(title: str) -> str:
    return _("Demo · %(title)s") % {"title": title} if settings.DEMO else title


def _headline(alert: Alert) -> str:
    return one_line(incident_of(alert).headline, HEADLINE_LENGTH)


def witnesses(count: int) -> str:
    return ngettext("%(count)s witness", "%(count)s witnesses", count) % {"count": count}


def clock_time(time: datetime) -> str:
    """With the date, if a retry has taken it past midnight."""
    local = timezone.localtime(time)
    return f"{local:%H:%M}" if local.date() == timezone.localdate() else f"{local:%m/%d %H:%M}"


def one_line(text: str, length: int) -> str:
    """Collapse line breaks, so that a post cannot imitate a line of the message."""
    # Truncator does not count combining marks, of which a post may have thousands.
    return Truncator(" ".join(text.split())[: length + 1]).chars(length)
