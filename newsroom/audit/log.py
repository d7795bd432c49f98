"""Writing entries. Who acted is taken from the request in progress, so no caller can forget it."""

from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.text import Truncator

from newsroom.audit.models import AuditAction, AuditChannel, Entry
from newsroom.web.client_address import client_address

MAX_SUBJECT_LENGTH = 1_000

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def record(action: AuditAction, subject: object) -> None:
    """Call it in the transaction that makes the change, so that both commit or neither."""
    printable = "".join(c if c.isprintable() or c.isspace() else "\ufffd" for c in str(subject))
    entry = Entry(
        action=action,
        subject=Truncator(" ".join(printable.split())).chars(MAX_SUBJECT_LENGTH),
        channel=AuditChannel.SERVER,
    )
    if request := _request.get():
        address = client_address(request)
        entry.actor = request.user.get_username()
        entry.channel = AuditChannel.API if getattr(request, "auth", None) else AuditChannel.PAGE
        entry.address = str(address) if address else None
    entry.save()


def current_request_middleware(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        earlier = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(earlier)

    return middleware
