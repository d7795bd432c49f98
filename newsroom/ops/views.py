from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from newsroom.accounts.access import DeskRequest, log_in, role_required
from newsroom.accounts.models import Role
from newsroom.alerts.models import Outage
from newsroom.ops import demo
from newsroom.ops.health import COUNTED_UP_TO, current_troubles
from newsroom.ops.metrics import DeskCollector
from newsroom.scoring.models import live_workers
from newsroom.web.polling import same_for_everyone, shared

TROUBLES_SHARED_SECONDS = 2  # a page asks every five


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """200 when pages can be served. A silent worker is reported, but takes no web server down."""
    try:
        outages = Outage.objects.filter(ended_at=None).count()
        return JsonResponse({"database": True, "scoring": live_workers() > 0, "outages": outages})
    except Error:
        return JsonResponse({"database": False, "scoring": False, "outages": None}, status=503)


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _plainly("Set HINOMI_METRICS_TOKEN to switch metrics on.", status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if not (scheme.lower() == "bearer" and constant_time_compare(token, settings.METRICS_TOKEN)):
        refusal = "Send HINOMI_METRICS_TOKEN as a bearer token."
        return _plainly(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(DeskCollector()), CONTENT_TYPE_PLAIN_0_0_4)


def _plainly(text: str, **options: Any) -> HttpResponse:
    return HttpResponse(f"{text}\n", "text/plain", **options)


@login_not_required
@require_safe
@never_cache
def enter_demo(request: HttpRequest, token: str) -> HttpResponse:
    if not (settings.DEMO and constant_time_compare(token, demo.entrance_token())):
        raise Http404
    log_in(request, demo.demo_user())
    return redirect(settings.LOGIN_REDIRECT_URL)


@role_required(Role.EDITOR)
@require_safe
@never_cache
@same_for_everyone
def banner(request: DeskRequest) -> HttpResponse:
    troubles = shared(request, "troubles", current_troubles, TROUBLES_SHARED_SECONDS)
    context = {"troubles": troubles, "counted_up_to": COUNTED_UP_TO}
    return render(request, "ops/banner.html", context)
