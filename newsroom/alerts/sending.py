"""One attempt to send one message through apprise. It touches no database."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import requests
from apprise import Apprise, NotifyFormat, NotifyType
from apprise.conversion import text_to_markdown
from apprise.plugins.custom_json import NotifyJSON

from newsroom.alerts.addresses import Slack, service_at
from newsroom.alerts.messages import Message
from newsroom.alerts.models import DeliveryProblem, Destination, DestinationKind

LONGEST_SECONDS = 30
LONGEST_PAUSE_SECONDS = 3_600

# Full-width, these read the same, and no chat takes them for a mention, a tag or a link. A webhook
# or a mailbox may well be passed on to one.
_DISARMED = str.maketrans("<>@[]", "＜＞＠［］")
_REPLIES: ContextVar[list[requests.Response | Exception]] = ContextVar("replies")


@dataclass(frozen=True, slots=True)
class OutgoingMessage:
    destination: Destination
    message: Message
    urgent: bool
    details: dict[str, Any]  # for the program behind a webhook


@dataclass(frozen=True, slots=True)
class SendFailure:
    problem: DeliveryProblem
    http_status: int | None = None
    pause_seconds: int = 0  # as the service asked


def send(parcel: OutgoingMessage) -> SendFailure | None:
    destination, message = parcel.destination, parcel.message
    service = service_at(destination.kind, destination.address)
    title, *lines = (text.translate(_DISARMED) for text in (message.title, *message.lines))
    link = destination.origin and destination.origin + message.path
    separator = "\n"
    if isinstance(service, Slack):
        service.preview, service.link = title, link
    elif link:
        lines.append(link)
    if isinstance(service, NotifyJSON):
        service.payload_extras |= parcel.details
    if (
        destination.kind == DestinationKind.TEAMS
    ):  # it reads Markdown, and apprise escapes only the body
        title, separator = text_to_markdown(title), "\n\n"

    replies: list[requests.Response | Exception] = []
    _REPLIES.set(replies)
    with Apprise(service).notify(
        separator.join(lines),
        title,
        NotifyType.FAILURE if parcel.urgent else NotifyType.WARNING,
        body_format=NotifyFormat.TEXT,
        timeout=LONGEST_SECONDS,
    ) as sent:
        if sent:
            return None
    if destination.kind == DestinationKind.EMAIL:
        return SendFailure(DeliveryProblem.MAIL)
    return _failure(replies[-1] if replies else requests.Timeout())


def _failure(reply: requests.Response | Exception) -> SendFailure:
    match reply:
        case requests.Response(status_code=status):
            asked = reply.headers.get("Retry-After", "")
            pause = min(int(asked[:9]), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 0
            if status in (401, 403, 404, 410) or 300 <= status < 400:
                return SendFailure(DeliveryProblem.ADDRESS, status)
            return SendFailure(
                DeliveryProblem.RATE if status == 429 else DeliveryProblem.REFUSED, status, pause
            )
        case requests.exceptions.SSLError():
            return SendFailure(DeliveryProblem.CERTIFICATE)
        case requests.Timeout():
            return SendFailure(DeliveryProblem.TIMEOUT)
    return SendFailure(DeliveryProblem.UNREACHABLE)


def _overhear_replies() -> None:
    """Apprise says only that it failed, and has no hook for the status or for Retry-After."""
    plain_send = requests.Session.send

    def overheard(*args: Any, **options: Any) -> requests.Response:
        replies = _REPLIES.get([])
        try:
            replies.append(reply := plain_send(*args, **options))
        except Exception as error:
            replies.append(error)
            raise
        return reply

    requests.Session.send = overheard  # type: ignore[method-assign]


_overhear_replies()
