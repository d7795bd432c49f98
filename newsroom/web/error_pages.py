"""The 500 handler, which answers 503 while the database is restarting, busy or full."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

RETRY_SECONDS = 5


def server_error(request: HttpRequest) -> HttpResponse:
    """A handler, not middleware, since other middleware reads the database too."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    cause = _("The database is away or its disk is full. Try again in a moment.")
    headers = {"Retry-After": str(RETRY_SECONDS)}
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": cause}, status=503, headers=headers)
    if "HX-Request" in request.headers:
        return JsonResponse({"error": cause}, status=503, headers=headers)
    return HttpResponse(render_to_string("500.html", {"cause": cause}), status=503, headers=headers)
