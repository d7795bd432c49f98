"""The page on which an admin loads and removes place files."""

from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.places.loading import PlaceFileError, load_files, load_from_publishers
from newsroom.places.models import FileKind, PlaceFile
from newsroom.places.reading import COLUMNS
from newsroom.web.confirming import confirmation_page


@require_safe
@role_required(Role.ADMIN)
def files(request: DeskRequest) -> HttpResponse:
    loaded = {file.kind: file for file in PlaceFile.objects.defer("sites")}
    kinds = [(kind, COLUMNS[kind], loaded.get(kind)) for kind in FileKind]
    return render(request, "places/files.html", {"kinds": kinds, "urls": settings.PLACE_FILE_URLS})


@require_POST
@role_required(Role.ADMIN)
def fetch(request: DeskRequest) -> HttpResponse:
    return _report(request, load_from_publishers)


@require_POST
@role_required(Role.ADMIN)
def upload(request: DeskRequest) -> HttpResponse:
    uploads = [(str(file.name), file) for file in request.FILES.getlist("files")]
    if not uploads:
        messages.error(request, _("Choose a file first."))
    return _report(request, lambda: load_files(uploads))


@role_required(Role.ADMIN)
def remove(request: DeskRequest, kind: str) -> HttpResponse:
    loaded = PlaceFile.objects.filter(kind=kind).defer("sites")
    if request.method == "POST":
        loaded.delete()
    elif file := loaded.first():
        return confirmation_page(
            request,
            question=_("Remove %(name)s?") % {"name": file},
            consequence=_("New posts are placed without this file until it is loaded again."),
            button=_("Remove"),
            back="places:files",
        )
    return redirect("places:files")


def _report(request: DeskRequest, load: Callable[[], list[PlaceFile]]) -> HttpResponse:
    try:
        for file in load():
            message = _("{kind}: {count:,} loaded.").format(kind=file, count=file.count)
            messages.success(request, message)
    except PlaceFileError as error:
        messages.error(request, _("Nothing was changed. {cause}").format(cause=error))
    return redirect("places:files")
