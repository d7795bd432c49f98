"""Rejecting requests by their headers, before any body is read."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from newsroom.accounts.access import View, ask_for_login

MAX_FORM_BYTES = 64 * 2**20  # the largest file that a plain form takes is 50 MB
MAX_ANONYMOUS_BYTES = 2**16  # without a login there are only names and passwords to send
_TEXT = "text/plain; charset=utf-8"


class RequestCheckMiddleware(MiddlewareMixin):
    """Goes before the CSRF check, which would spool a file of any size from anyone to disk."""

    def process_view(self, request: HttpRequest, view: View, *unused: Any) -> HttpResponse | None:
        # A post's picture may have any address, such as that of an export from this desk.
        if request.headers.get("Sec-Fetch-Dest") == "image":
            return HttpResponse(status=403)
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or getattr(view, "csrf_exempt", False):  # these have own limits
            return None
        if int(length) > MAX_ANONYMOUS_BYTES and not request.user.is_authenticated:
            return ask_for_login(request)
        if int(length) > MAX_FORM_BYTES:
            message = _("The body is larger than %d MB. Send it in parts.")
            return HttpResponse(message % (MAX_FORM_BYTES // 2**20), _TEXT, status=413)
        return None
