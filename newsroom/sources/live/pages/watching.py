from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.sources.live.control import LIFT_HOURS
from newsroom.sources.live.x.meter import cost_this_month, read_meter
from newsroom.sources.models import Kind, Source


@require_GET
@role_required(Role.EDITOR)
@vary_on_headers("HX-Request")
def sources(request: DeskRequest) -> HttpResponse:
    rows = [
        (source, read_meter(source), cost_this_month(source)) if source.is_x else (source, None, 0)
        for source in Source.objects.defer("token", "cursor")
    ]
    context = {"rows": rows, "kinds": Kind.choices, "lift_hours": LIFT_HOURS}
    return render(request, "live/list.html" if request.htmx else "live/sources.html", context)
