"""An incident's posts and pictures as they are shown, and its brief to paste elsewhere."""

from django.db.models import Q, QuerySet
from django.template.loader import render_to_string

from newsroom.incidents.models import Event, Incident, Permission, Report, VerificationChange
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.incidents.verification import FALSE
from newsroom.posts.models import Post

MAX_ACCOUNTS, MAX_DENIALS, MAX_PICTURES = 8, 3, 24


def shown_reports(incident: Incident) -> QuerySet[Report]:
    reports = incident.reports.exclude(standing=Standing.WITHDRAWN).filter(post__deleted_at=None)
    return reports.select_related("post__checked").order_by("at", "post")


def pictures(incident: Incident) -> list[tuple[Post, bool]]:
    """The posts that have pictures, each with whether they are cleared."""
    reports = (
        shown_reports(incident)
        .filter(pictures=True)
        .exclude(standing__in=[Standing.COPY, Standing.PARROT])
    )
    return [(report.post, is_cleared(report.post)) for report in reports[:MAX_PICTURES]]


def is_cleared(post: Post) -> bool:
    """Whether its pictures may go on air: verified, and with permission."""
    checked = getattr(post, "checked", None)
    granted = checked is not None and checked.permission == Permission.GRANTED
    return granted and post.verification == "verified"


def verification_changes(incident: Incident) -> QuerySet[VerificationChange]:
    """Found through its posts, so that they follow a merge or a split."""
    changes = VerificationChange.objects.filter(post__report__incident=incident)
    return changes.select_related("editor", "post__checked")


def _overturned(incident: Incident) -> list[VerificationChange]:
    """Findings against a post or its pictures that a later save replaced."""
    against = Q(state=FALSE) & ~Q(post__checked__state=FALSE)
    refused = Q(permission=Permission.REFUSED) & ~Q(post__checked__permission=Permission.REFUSED)
    return list(verification_changes(incident).filter(against | refused, post__deleted_at=None))


def brief(incident: Incident, link: str = "") -> str:
    reports = shown_reports(incident)
    accounts = reports.filter(standing__in=FIRST_HAND).exclude(post__text="")
    # A witness's next post may be small talk, unless it is a report itself or in their thread.
    accounts = accounts.exclude(claim=Standing.REPEAT, post__reply_to="", post__verification="")
    best = accounts.order_by("-post__verification", "-merit", "at")[:MAX_ACCOUNTS]
    denials = reports.filter(standing=Standing.DENIAL)[:MAX_DENIALS]
    context = {
        "incident": incident,
        "link": link,
        "accounts": [report.post for report in sorted(best, key=lambda report: report.at)],
        "denials": [report.post for report in denials],
        "pictures": pictures(incident),
        "overturned": _overturned(incident),
        "notes": incident.notes.filter(event=Event.NOTE).select_related("editor"),
    }
    return render_text("incidents/brief.txt", context)


def render_text(template: str, context: dict[str, object]) -> str:
    """Drops the template's indentation and empty lines. A line of ¶ becomes an empty one."""
    lines = (line.strip() for line in render_to_string(template, context).splitlines())
    return "\n".join("" if line == "¶" else line for line in lines if line)
