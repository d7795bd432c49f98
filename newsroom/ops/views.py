from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from newsroom.accounts.access import let_in
from newsroom.ops import demo
from newsroom.scoring.models import live_workers


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """200 when pages can be served. A silent worker is reported, but takes no web server down."""
    try:
        return JsonResponse({"database": True, "scoring": live_workers() > 0})
    except DatabaseError:
        return JsonResponse({"database": False, "scoring": False}, status=503)


@login_not_required
@require_safe
@never_cache
def enter_demo(request: HttpRequest, token: str) -> HttpResponse:
    if not (settings.DEMO and constant_time_compare(token, demo.entrance_token())):
        raise Http404
    let_in(request, demo.demo_user())
    return redirect(settings.LOGIN_REDIRECT_URL)
