from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import Error, transaction
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBadRequest,
    HttpResponseBase,
    JsonResponse,
)
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from newsroom.accounts.access import DeskRequest, log_in, role_required
from newsroom.accounts.models import Role
from newsroom.alerts.models import Outage
from newsroom.desk.selection import Selection, Show
from newsroom.jobs.models import SetAsideItem
from newsroom.ops import demo
from newsroom.ops.health import (
    PART_LABELS,
    QUEUES,
    part_states,
    queue_states,
    set_aside_counts,
    silent_parts,
)
from newsroom.ops.metrics import DeskCollector
from newsroom.posts.models import Annotation, Lane, Post
from newsroom.sources.models import Source
from newsroom.web.event_stream import stream_response
from newsroom.web.pushing import pushed

COUNTED_UP_TO = 100_000
ITEMS_LISTED = 100


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """200 when pages can be served. Stalled work is reported, but takes no web server down."""
    try:
        parts, queues = part_states(), queue_states()
        scoring = any(each.part == "scoring" and each.is_alive for each in parts)
        silent = silent_parts(parts)
        behind = [each.queue.name for each in queues if each.is_behind or each.is_failing]
        report = {
            "database": True,
            "healthy": scoring and not silent and not behind,
            "scoring": scoring,
            "outages": Outage.objects.filter(ended_at=None).count(),
            "silent": silent,
            "behind": behind,
            "queues": {each.queue.name: round(each.wait.total_seconds()) for each in queues},
            "set_aside": set_aside_counts().total(),
        }
    except Error:
        report = {"database": False, "healthy": False, "scoring": False, "outages": None}
    return JsonResponse(report, status=200 if report["database"] else 503)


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
def events(request: DeskRequest) -> HttpResponseBase:
    return stream_response(request)


@role_required(Role.EDITOR)
@require_safe
@never_cache
@pushed(shared=True, every=3)
def banner(request: DeskRequest) -> HttpResponse:
    return render(request, "ops/banner.html", _banner_context())


def _banner_context() -> dict[str, Any]:
    parts, behind = part_states(), [each for each in queue_states() if each.is_behind]
    scoring = [each.oldest for each in behind if each.queue.part == "scoring" and each.oldest]
    waiting = Post.objects.filter(lane__lt=Lane.RESCORE)[:COUNTED_UP_TO]
    unscorable = Selection(show=Show.SET_ASIDE, hours=24).posts()
    sources = Source.objects.filter(enabled=True).defer("token", "cursor")
    set_aside = set_aside_counts()
    # A part that was stopped on purpose shows only through its queue.
    silent = silent_parts([each for each in parts if each.part != "scoring" and not each.stopped])
    return {
        "no_worker": not any(each.part == "scoring" and each.is_alive for each in parts),
        "silent_parts": [PART_LABELS.get(part, part) for part in silent],
        "scoring_behind_since": min(scoring, default=None),
        "posts_waiting": waiting.count() if scoring else 0,
        "counted_up_to": COUNTED_UP_TO,
        "queues_behind": [each for each in behind if each.queue.part != "scoring"],
        "silent_sources": [source for source in sources if source.is_silent],
        # Editors clear these by reading them, and an admin the others.
        "unscorable": unscorable.exclude(annotations__in=Annotation.objects.in_force()).count(),
        "set_aside": set_aside.total() - set_aside["scoring"],
    }


@role_required(Role.EDITOR)
@require_safe
def settings_page(request: DeskRequest) -> HttpResponse:
    return render(request, "ops/settings.html")


@role_required(Role.EDITOR)
@require_safe
@never_cache
def status(request: DeskRequest) -> HttpResponse:
    queues, items = {queue.name: queue for queue in QUEUES}, []
    for item in SetAsideItem.objects.order_by("-id")[:ITEMS_LISTED]:
        queue = queues.get(item.queue)
        link = queue and queue.item_page and reverse(queue.item_page, args=[item.item])
        label = queue.label if queue else PART_LABELS.get(item.queue, item.queue)
        items.append((item, label, link))
    context = {
        "parts": [(PART_LABELS.get(each.part, each.part), each) for each in part_states()],
        "queues": queue_states(),
        "items": items,
        "total": SetAsideItem.objects.count(),
    }
    return render(request, "ops/status.html", context)


@role_required(Role.ADMIN)
@require_POST
@transaction.atomic
def clear_set_aside(request: DeskRequest) -> HttpResponse:
    """Acts on the items that the page showed, and none that came later."""
    newest = request.POST.get("newest", "")
    if not (newest.isdecimal() and len(newest) < 19):
        return HttpResponseBadRequest()
    items = SetAsideItem.objects.filter(id__lte=newest)
    if "retry" in request.POST:
        for queue in QUEUES:
            ids = items.filter(queue=queue.name).select_for_update().values_list("item", flat=True)
            if queue.retry:
                queue.retry(list(ids))
        items = items.filter(queue__in=[queue.name for queue in QUEUES if queue.retry])
        messages.success(request, _("They will be tried again."))
    items.delete()
    return redirect("ops:status")
