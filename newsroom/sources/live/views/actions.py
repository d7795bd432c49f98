"""The buttons beside a source."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.sources.live import control
from newsroom.sources.live.readers import try_source
from newsroom.sources.models import Source


@require_POST
@role_required(Role.TEAM_LEAD)
def start_bluesky(request: DeskRequest) -> HttpResponse:
    control.start_bluesky()
    messages.success(request, _("Bluesky is switched on. Its posts appear as they are scored."))
    return redirect("desk:ranked")


@require_POST
@role_required(Role.TEAM_LEAD)
def start(request: DeskRequest, id: int) -> HttpResponse:
    control.start(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.TEAM_LEAD)
def pause(request: DeskRequest, id: int) -> HttpResponse:
    control.pause(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.TEAM_LEAD)
def test(request: DeskRequest, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)
    if failure := try_source(source):
        messages.error(request, f"{source}: {failure.explanation}")
    else:
        messages.success(request, _("%(source)s answered as it should.") % {"source": source})
    return redirect("live:sources")


# Any editor may, since a disaster does not wait for a team lead. The lift ends by itself.
@require_POST
@role_required(Role.EDITOR)
def lift_cap(request: DeskRequest, id: int) -> HttpResponse:
    control.lift_cap(get_object_or_404(Source, id=id))
    return redirect("live:sources")


@require_POST
@role_required(Role.EDITOR)
def restore_cap(request: DeskRequest, id: int) -> HttpResponse:
    control.restore_cap(get_object_or_404(Source, id=id))
    return redirect("live:sources")
