"""Send now: a page that shows the summary, and the request that sends it."""

from http import HTTPStatus

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.alerts.stories import MAX_REMARK_LENGTH, send_story, story_destinations, summary
from newsroom.incidents.models import Incident


@role_required(Role.EDITOR)
def send(request: DeskRequest, id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, id=id)
    incident = incident.merged_into or incident
    if request.method != "POST":
        return _page(request, incident)
    try:
        sending = send_story(incident, request.user, request.POST.get("note", ""))
    except ValidationError as error:
        return _page(request, incident, error.messages[0])
    names = ", ".join(str(each.destination) for each in sending.deliveries.all())
    outcome = _("Sent to %(names)s.") % {"names": names}
    if request.htmx:
        return render(request, "alerts/send_outcome.html", {"outcome": outcome})
    messages.success(request, outcome)
    return redirect(incident)


def _page(request: DeskRequest, incident: Incident, refusal: str = "") -> HttpResponse:
    status = HTTPStatus.CONFLICT if refusal else HTTPStatus.OK
    if request.htmx and refusal:
        return render(request, "alerts/send_outcome.html", {"refusal": refusal}, status=status)
    context = {
        "incident": incident,
        "summary": summary(incident, request.user),
        "destinations": story_destinations(),
        "note": request.POST.get("note", ""),
        "max_length": MAX_REMARK_LENGTH,
        "refusal": refusal,
    }
    return render(request, "alerts/send.html", context, status=status)
