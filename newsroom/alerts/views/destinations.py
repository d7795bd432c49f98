"""The admins' pages for destinations. Only the form ever shows an address."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.alerts.addresses import ADDRESS_HELP
from newsroom.alerts.forms import DestinationForm
from newsroom.alerts.models import Destination, DestinationKind
from newsroom.alerts.outbox import queue_test, resume
from newsroom.web.confirming import confirmation_page


@role_required(Role.ADMIN)
@require_safe
def destinations(request: DeskRequest) -> HttpResponse:
    context = {
        "destinations": _external_destinations().prefetch_related("rules"),
        "kinds": [DestinationKind(kind) for kind in ADDRESS_HELP],
    }
    return render(request, "alerts/destinations.html", context)


@sensitive_post_parameters("address")
@role_required(Role.ADMIN)
@never_cache
def add(request: DeskRequest, kind: str) -> HttpResponse:
    if kind not in ADDRESS_HELP:
        raise Http404
    origin = request.build_absolute_uri("/").rstrip("/")
    return _edit(request, Destination(kind=kind, language=request.LANGUAGE_CODE, origin=origin))


@sensitive_post_parameters("address")
@role_required(Role.ADMIN)
@never_cache
def edit(request: DeskRequest, id: int) -> HttpResponse:
    return _edit(request, get_object_or_404(_external_destinations(), id=id))


@role_required(Role.ADMIN)
@require_POST
def test(request: DeskRequest, id: int) -> HttpResponse:
    queue_test(get_object_or_404(_external_destinations(), id=id))
    messages.info(request, _("A test message is on its way. The list shows whether it arrives."))
    return redirect("alerts:log")


@role_required(Role.ADMIN)
def remove(request: DeskRequest, id: int) -> HttpResponse:
    destination = get_object_or_404(_external_destinations(), id=id)
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Remove %(name)s?") % {"name": destination.name},
            consequence=_(
                "Its address and its deliveries are deleted, with those that are still waiting."
            ),
            button=_("Remove"),
            back="alerts:destinations",
        )
    destination.delete()
    return redirect("alerts:destinations")


def _edit(request: DeskRequest, destination: Destination) -> HttpResponse:
    form = DestinationForm(request.POST or None, instance=destination)

    def save() -> None:
        # Not the lease or the pause, which the dispatcher may have changed meanwhile.
        destination.save(update_fields=list(form.cleaned_data) if destination.pk else None)
        if "address" in form.changed_data:
            resume(destination)

    if not form.save_if_current(save):
        return render(request, "alerts/destination.html", {"form": form})
    return redirect("alerts:destinations")


def _external_destinations() -> QuerySet[Destination]:
    return Destination.objects.exclude(kind=DestinationKind.BROWSER)
