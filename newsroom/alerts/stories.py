"""Sending a story to the news desk, with a summary that says what is confirmed and what is not."""

from copy import copy
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import get_language, ngettext, pgettext
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.alerts.emergencies import acknowledge, unacknowledged
from newsroom.alerts.history import store_messages
from newsroom.alerts.messages import (
    HEADLINE_LENGTH,
    QUOTATION_LENGTH,
    Excerpt,
    Message,
    clock_time,
    in_each_language,
    one_line,
    with_demo_prefix,
    witnesses,
)
from newsroom.alerts.models import DeliveryKind, Destination, DestinationKind
from newsroom.alerts.outbox import create_delivery
from newsroom.incidents import editing
from newsroom.incidents.briefing import pictures, shown_reports
from newsroom.incidents.models import Event, Incident, Note, Report, Status
from newsroom.incidents.tally import CREDITED, Standing
from newsroom.jobs.clock import recent
from newsroom.posts.choices import DAMAGES, HARMS, damage_tags
from newsroom.posts.storing import storable

MAX_REMARK_LENGTH = 500
QUOTATIONS = 3  # under each heading
JUST_SENT = timedelta(minutes=2)
_CONFIRMED = Q(post__verification="verified") | Q(standing=Standing.OFFICIAL)


def story_destinations() -> list[Destination]:
    """The browser stands in where no address takes stories."""
    browser = Q(kind=DestinationKind.BROWSER)
    addresses = list(Destination.objects.filter(~browser, gets_stories=True))
    return addresses or list(Destination.objects.filter(browser))


@transaction.atomic
def send_story(incident: Incident, editor: User, remark: str = "") -> Note:
    """Marks it reported, and acknowledges the posts that it quotes. Raises `ValidationError`."""
    incident, remark = editing.locked(incident), storable(" ".join(remark.split()))
    MaxLengthValidator(MAX_REMARK_LENGTH)(remark)
    told = shown_reports(incident).filter(standing__in=CREDITED).exists()
    if not (told or incident.official or remark):
        raise ValidationError(_("This story has no post left to send. Add a note to send that."))
    latest = incident.notes.filter(recent("created_at", JUST_SENT), event=Event.SENT).last()
    if latest and remark in ("", latest.text) and not incident.follow_up:
        message = _("%(editor)s has just sent this. Add a note to send it again.")
        raise ValidationError(message % {"editor": latest.editor})

    messages = in_each_language(lambda: summary(incident, editor, remark))
    editing.set_status(incident, editor, Status.REPORTED)
    sending = Note.objects.create(incident=incident, editor=editor, event=Event.SENT, text=remark)
    for destination in story_destinations():
        store_messages(create_delivery(destination, DeliveryKind.STORY, sending=sending), messages)
    quoted = {
        e.source.pk for message in messages.values() for e in message.excerpts if e.is_quotation
    }
    acknowledge(unacknowledged().filter(deliveries__alerts__post__in=quoted), editor)
    return sending


def summary(incident: Incident, editor: User, remark: str = "") -> Message:
    unharmed = copy(incident)
    unharmed.harm = ""  # a title would pass it off as confirmed
    headline = one_line(unharmed.headline, HEADLINE_LENGTH)
    title = _("From %(editor)s: %(headline)s") % {"editor": editor, "headline": headline}
    message = Message(
        with_demo_prefix(title), [], incident.get_absolute_url(), [Excerpt(0, headline, incident)]
    )
    counts = {"witnesses": witnesses(incident.witnesses), "time": clock_time(incident.first_at)}
    message.lines.extend(
        filter(None, [remark, incident.credit, _("%(witnesses)s since %(time)s") % counts])
    )

    reports = shown_reports(incident).filter(standing__in=CREDITED)
    confirmed, unconfirmed = reports.filter(_CONFIRMED), reports.exclude(_CONFIRMED)
    known = _harm_and_damage(confirmed)
    rumoured = [name for name in _harm_and_damage(unconfirmed) if name not in known]
    _add_section(
        message,
        pgettext("summary", "Confirmed"),
        [*_checks(incident), " · ".join(known)],
        confirmed,
    )
    _add_section(
        message,
        pgettext("summary", "Not confirmed"),
        [" · ".join(rumoured), *_doubts(incident)],
        unconfirmed,
    )
    return message


def _add_section(
    message: Message, heading: str, facts: list[str], reports: QuerySet[Report]
) -> None:
    lines, quoted = message.lines, reports.exclude(post__text="").order_by("-merit", "at")
    lines.append(f"■ {heading}")
    start = len(lines)
    lines.extend(filter(None, facts))
    for report in quoted[:QUOTATIONS]:
        post = report.post
        said = f"{clock_time(post.created_at)} {report.get_standing_display()}"
        lines.append(f"{said}「{one_line(post.text, QUOTATION_LENGTH)}」")
        message.excerpts.append(Excerpt(len(lines), lines[-1], post, is_quotation=True))
    if len(lines) == start:
        lines.append(pgettext("summary", "Nothing"))


def _harm_and_damage(reports: QuerySet[Report]) -> list[str]:
    rows = reports.order_by().values_list("harm", "damage").distinct()
    tags = {tag for harm, damage in rows for tag in (harm, *damage_tags(damage))}
    return [str(name) for tag, name in (HARMS | DAMAGES).items() if tag in tags]


def _checks(incident: Incident) -> list[str]:
    """Sending marks a story as reported, which is no confirmation."""
    decisions = incident.notes.filter(event=Event.STATUS, undone=False)
    latest = decisions.exclude(text=Status.REPORTED).last()
    checks = []
    if incident.official:
        names = incident.official["names"]
        checks.append(
            _("Officially announced: %(name)s") % {"name": names.get(get_language(), names["en"])}
        )
    if incident.is_confirmed and latest and latest.text == Status.CONFIRMED:
        checks.append(_("%(editor)s has confirmed that it happened.") % {"editor": latest.editor})
    if cleared := sum(is_cleared for _post, is_cleared in pictures(incident)):
        text = ngettext(
            "The pictures of %(count)s post may be used.",
            "The pictures of %(count)s posts may be used.",
            cleared,
        )
        checks.append(text % {"count": cleared})
    return checks


def _doubts(incident: Incident) -> list[str]:
    counts = {"denials": incident.denials, "false": incident.false_posts}
    text = _("Posts that deny it: %(denials)s. Found false: %(false)s.")
    return [text % counts] if any(counts.values()) else []
