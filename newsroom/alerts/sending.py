"""One attempt to send one message through apprise. It touches no database."""

from dataclasses import dataclass
from typing import Any

import requests
from apprise import Apprise, NotifyFormat, NotifyType
from django.utils import translation

from newsroom.alerts.addresses import parse_address
from newsroom.alerts.http_services import HttpService, Slack, Teams, Webhook
from newsroom.alerts.messages import Message
from newsroom.alerts.models import DeliveryProblem, Destination

SEND_TIMEOUT_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 3_600

# No chat takes the full-width forms for a mention, tag or link. Webhooks and mail get them too,
# as they are often forwarded to a chat.
_TO_FULL_WIDTH = str.maketrans("<>@[]", "＜＞＠［］")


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
    pause_seconds: int = 0  # from Retry-After


def send(outgoing: OutgoingMessage) -> SendFailure | None:
    destination, message = outgoing.destination, outgoing.message
    if not destination.address:  # it was encrypted with another key
        return SendFailure(DeliveryProblem.ADDRESS)
    service = parse_address(destination.kind, destination.address)
    title, *lines = (text.translate(_TO_FULL_WIDTH) for text in (message.title, *message.lines))
    link = destination.origin and destination.origin + message.path
    if isinstance(service, Slack):
        service.link = link
    elif isinstance(service, Teams):
        with translation.override(destination.language):
            service.link, service.link_title = link, translation.gettext("Open in Hinomi")
    elif link:
        lines.append(link)
    if isinstance(service, Webhook):
        service.payload_extras |= outgoing.details

    with Apprise(service).notify(
        "\n".join(lines),
        title,
        NotifyType.FAILURE if outgoing.urgent else NotifyType.WARNING,
        body_format=NotifyFormat.TEXT,
        timeout=SEND_TIMEOUT_SECONDS,
    ) as sent:
        if sent:
            return None
    if isinstance(service, HttpService):
        return _failure(service.outcome)
    return SendFailure(DeliveryProblem.MAIL)


def _failure(outcome: requests.Response | Exception | None) -> SendFailure:
    match outcome:
        case requests.Response(status_code=status):
            asked = outcome.headers.get("Retry-After", "")
            pause = min(int(asked[:9]), MAX_RETRY_AFTER_SECONDS) if asked.isdecimal() else 0
            if status in (401, 403, 404, 410) or 300 <= status < 400:
                return SendFailure(DeliveryProblem.ADDRESS, status)
            return SendFailure(
                DeliveryProblem.RATE if status == 429 else DeliveryProblem.REFUSED, status, pause
            )
        case requests.exceptions.SSLError():
            return SendFailure(DeliveryProblem.CERTIFICATE)
        case requests.Timeout() | None:  # None: the request was still running at the deadline
            return SendFailure(DeliveryProblem.TIMEOUT)
    return SendFailure(DeliveryProblem.UNREACHABLE)
