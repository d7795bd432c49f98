"""Storing the effect of a repeated request once.

`static/js/writing.js` gives each writing request a key. The first request with a key claims a
`Submission` and runs its view. A repeat waits for that view, and gets the same answer. The claim
and the answer are two short writes, so no lock is held while the view runs.
"""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any, TypeVar

from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.html import conditional_escape
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from newsroom.jobs.clock import recent
from newsroom.web.models import Submission

KEY_HEADER, KEY_FIELD = "Idempotency-Key", "request_key"
LONGEST_WAIT_SECONDS, PAUSE_SECONDS = 30, 0.05
ABANDONED_AFTER = timedelta(minutes=5)  # without an answer: its process must have died

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def safe_to_repeat(view: View) -> View:
    """For a view that may run twice, such as a preview. Its answer is never stored."""
    view.safe_to_repeat = True  # type: ignore[attr-defined]
    return view


class RepeatMiddleware:
    """Goes last: after the checks of CSRF and login, and inside the messages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: Any) -> HttpResponseBase:
        if request.method != "POST":
            return self._get_response(request)
        request.claim = claim = _Claim()
        with connection.execute_wrapper(claim.note_write):
            response = self._get_response(request)
        if claim.digest:
            claim.finish(request, response)
        return response

    def process_view(self, request: Any, view: Any, *unused: Any) -> HttpResponse | None:
        if not hasattr(request, "claim") or getattr(view, "safe_to_repeat", False):
            return None
        if not (digest := _digest(request, view)):
            return None
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while time.monotonic() < deadline:
            first, is_new = Submission.objects.get_or_create(digest=digest)
            if first.status:
                return _replay(request, first, first.status)
            if is_new or _take_over(digest):
                request.claim.digest = digest
                return None
            time.sleep(PAUSE_SECONDS)
        text = _("This is still being saved. Try again in a moment.")
        return _notice(request, text, HTTPStatus.SERVICE_UNAVAILABLE)


class _Claim:
    digest = ""  # until the request is known to be the first
    wrote = False

    def note_write(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if self.digest and sql.lstrip()[:6].upper() in ("INSERT", "UPDATE", "DELETE"):
            self.wrote = True
        return execute(sql, *arguments)

    def finish(self, request: HttpRequest, response: HttpResponseBase) -> None:
        """A refused form or a preview wrote nothing, so it may run again and is not stored."""
        row = Submission.objects.filter(digest=self.digest)
        redirects = "Location" in response or "HX-Redirect" in response
        if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR or not (
            self.wrote or redirects
        ):
            row.delete()
            return
        row.update(
            status=response.status_code,
            headers=dict(response.headers),
            messages=_waiting_messages(request) if redirects else [],
            body=getattr(response, "content", None),  # a stream has none
        )


def _digest(request: HttpRequest, view: Any) -> str:
    """Keyed with the desk's secret, since the data may include a password."""
    # A view that checks CSRF itself does so to read its body itself.
    data = {} if getattr(view, "csrf_exempt", False) else dict(request.POST.lists())
    key = request.headers.get(KEY_HEADER) or request.GET.get(KEY_FIELD)
    key = key or data.get(KEY_FIELD, [""])[0]
    if not key or not request.user.is_authenticated:
        return ""
    for name in (KEY_FIELD, "csrfmiddlewaretoken"):
        data.pop(name, None)
    identity = json.dumps([request.user.pk, request.get_full_path(), key, data], sort_keys=True)
    return salted_hmac(__name__, identity, algorithm="sha256").hexdigest()


def _take_over(digest: str) -> bool:
    unanswered = Submission.objects.filter(digest=digest, status=None)
    abandoned = unanswered.exclude(recent("created_at", ABANDONED_AFTER))
    return abandoned.exists() and bool(abandoned.update(created_at=timezone.now()))


def _replay(request: HttpRequest, first: Submission, status: int) -> HttpResponse:
    if first.body is None and "Location" not in first.headers:
        text = _("This was saved already. Reload the page to see it.")
        return _notice(request, text, HTTPStatus.CONFLICT)
    delivered = _waiting_messages(request)  # if the first answer's cookie did arrive
    for level, html in first.messages:
        if [level, html] not in delivered:
            messages.add_message(request, level, mark_safe(html))
    return HttpResponse(bytes(first.body or b""), status=status, headers=first.headers)


def _waiting_messages(request: HttpRequest) -> list[list[Any]]:
    """As HTML, since the admin site's messages hold links."""
    storage: Any = messages.get_messages(request)
    waiting = [[message.level, conditional_escape(message.message)] for message in storage]
    storage.used = False
    return waiting


def _notice(request: HttpRequest, text: str, status: int) -> HttpResponse:
    if "HX-Request" in request.headers:
        return JsonResponse({"error": text}, status=status)
    return render(request, "notice.html", {"text": text}, status=status)
