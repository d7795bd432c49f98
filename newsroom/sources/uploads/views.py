"""The pages for uploading, previewing and importing a file."""

from collections.abc import Iterator

from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.formats.tables import download, table_chunks
from newsroom.sources.importing import RowOutcome
from newsroom.sources.models import Upload, UploadRemark
from newsroom.sources.uploads import storage
from newsroom.sources.uploads.forms import TOO_LARGE, FileForm, LayoutForm
from newsroom.sources.uploads.preview import preview_of
from newsroom.sources.uploads.undoing import request_undo
from newsroom.web.confirming import confirmation_page
from newsroom.web.pushing import pushed

RECENT_UPLOADS = 30
REMARKS_SHOWN = 20  # of each finding
FORM_BYTES = 2**16  # what surrounds the file in a request


@role_required(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@csrf_exempt  # `_receive` checks. The middleware would take in the whole body before the size.
def uploads(request: DeskRequest) -> HttpResponse:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > storage.MAX_UPLOAD_BYTES + FORM_BYTES:
        return _list(request, FileForm(), refusal=TOO_LARGE, status=413)
    return _receive(request)


@csrf_protect
def _receive(request: DeskRequest) -> HttpResponse:
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        return redirect(
            "uploads:upload", storage.store_upload(form.cleaned_data["file"], request.user).pk
        )
    return _list(request, form)


def _list(
    request: DeskRequest, form: FileForm, refusal: object = "", status: int = 200
) -> HttpResponse:
    recent = Upload.objects.exclude(size=0).select_related("user").order_by("-id")[:RECENT_UPLOADS]
    context = {"form": form, "refusal": refusal, "uploads": recent}
    return render(request, "uploads/list.html", context, status=status)


@role_required(Role.EDITOR)
@require_GET
@vary_on_headers("HX-Request")
@pushed(shared=True, every=1)
def upload(request: DeskRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.exclude(size=0), pk=pk)
    context: dict[str, object] = {"upload": upload}
    if upload.stage == Upload.Stage.PREVIEW:
        preview = preview_of(upload)
        context |= {"preview": preview, "form": LayoutForm(upload, preview)}
    else:
        # An export's posts keep the sources that it names.
        sources = upload.imported_posts.order_by("-post").values_list("post__source", flat=True)
        context["source"] = sources.first() or upload.name
        context["remarks"] = [
            remark
            for finding in (RowOutcome.REJECTED, RowOutcome.NOTE, RowOutcome.DUPLICATE)
            for remark in upload.remarks.filter(finding=finding).order_by("id")[:REMARKS_SHOWN]
        ]
    return render(request, "uploads/stage.html" if request.htmx else "uploads/upload.html", context)


@role_required(Role.EDITOR)
@require_POST
def choose(request: DeskRequest, pk: int) -> HttpResponse:
    """Save the preview's choices, and with `start` hand the file to the importer."""
    waiting = Upload.objects.exclude(size=0).filter(pk=pk, stage=Upload.Stage.PREVIEW)
    if upload := waiting.first():
        form = LayoutForm(upload, preview_of(upload), request.POST)
        if not form.is_valid():
            raise BadRequest
        if form.cleaned_data["labels"] and not request.user.is_team_lead:
            raise PermissionDenied
        waiting.update(**form.choices())
        if (
            "start" in request.POST
            and (upload := waiting.first())
            and preview_of(upload).can_import
        ):
            waiting.update(stage=Upload.Stage.IMPORTING, queued_at=timezone.now())
    return redirect("uploads:upload", pk)


@role_required(Role.EDITOR)
@require_POST
def stop(request: DeskRequest, pk: int) -> HttpResponse:
    unfinished = [Upload.Stage.PREVIEW, Upload.Stage.IMPORTING]
    Upload.objects.filter(pk=pk, stage__in=unfinished).update(stage=Upload.Stage.STOPPED)
    return redirect("uploads:upload", pk)


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def undo(request: DeskRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.exclude(size=0), pk=pk)
    if upload.can_be_undone and request.method == "POST":
        request_undo(upload)
    elif upload.can_be_undone:
        consequence = _(
            "The posts that it stored (%(count)s) are removed, and its labels are taken back. "
            "Posts stay if an editor has since worked on them or on their incident, or if they "
            "also came live."
        )
        return confirmation_page(
            request,
            question=_("Undo the import of %(name)s?") % {"name": upload.name},
            consequence=consequence % {"count": f"{upload.imported_posts.count():,}"},
            button=_("Undo the import"),
            back=reverse("uploads:upload", args=[pk]),
        )
    return redirect("uploads:upload", pk)


@role_required(Role.EDITOR)
@require_GET
def report(request: DeskRequest, pk: int) -> StreamingHttpResponse:
    remarks = get_object_or_404(Upload, pk=pk).remarks.order_by("finding", "id")
    columns = [_("Where"), _("Outcome"), _("Cause")]
    rows = _report_rows(remarks, translation.get_language())
    return download(f"import-{pk}", "csv", table_chunks("csv", columns, rows))


def _report_rows(remarks: QuerySet[UploadRemark], language: str | None) -> Iterator[list[str]]:
    """They are written after the view has returned."""
    for remark in remarks.iterator():
        with translation.override(language):
            row = [remark.where, remark.get_finding_display(), remark.cause]
        yield row
