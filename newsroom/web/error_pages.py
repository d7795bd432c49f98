"""The 404 and 500 handlers."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

from newsroom.web import stale_forms

RETRY_SECONDS = 5


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A form whose object has gone gets back what was typed in it."""
    # Without a route, nothing has limited the size of the body.
    if request.resolver_match and stale_forms.FIELD in request.POST:
        text = _("Not saved: this was removed after you opened it.")
        context = {"text": text, "typed": stale_forms.typed_values(request)}
        return render(request, "notice.html", context, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Answers 503 while the database is restarting, busy or full.

    A handler, not middleware, since other middleware reads the database too.
    """
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    cause = _("The database is away or its disk is full. Try again in a moment.")
    headers = {"Retry-After": str(RETRY_SECONDS)}
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": cause}, status=503, headers=headers)
    if "HX-Request" in request.headers:
        return JsonResponse({"error": cause}, status=503, headers=headers)
    return HttpResponse(render_to_string("500.html", {"cause": cause}), status=503, headers=headers)
