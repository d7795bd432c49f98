"""Downloading exports."""

from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.views.decorators.http import require_GET

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.desk.filters import EVERYTHING, SelectionForm
from newsroom.exports.records import (
    FORMATS,
    INCIDENT_FORMATS,
    Export,
    export_chunks,
    incident_export,
    list_export,
    municipality_export,
    verdict_export,
)
from newsroom.formats.tables import download
from newsroom.stories.forms import EVERY_INCIDENT, DisasterFilterForm, IncidentFilterForm


@role_required(Role.EDITOR)
@require_GET
def posts(request: DeskRequest, format: str) -> HttpResponseBase:
    try:
        selection = SelectionForm(request.GET, EVERYTHING).selection()
    except ValidationError as error:
        return HttpResponseBadRequest("\n".join(error.messages), "text/plain; charset=utf-8")
    return send_export(request, "posts", list_export(selection, request.GET), format)


@role_required(Role.TEAM_LEAD)
@require_GET
def verdicts(request: DeskRequest, format: str) -> HttpResponseBase:
    return send_export(request, "verdicts", verdict_export(), format)


@role_required(Role.EDITOR)
@require_GET
def incidents(request: DeskRequest, format: str) -> HttpResponseBase:
    try:
        selection = IncidentFilterForm(request.GET, EVERY_INCIDENT).selection()
    except ValidationError as error:
        return HttpResponseBadRequest("\n".join(error.messages), "text/plain; charset=utf-8")
    return send_export(request, "incidents", incident_export(selection.incidents()), format)


@role_required(Role.EDITOR)
@require_GET
def municipalities(request: DeskRequest, format: str) -> HttpResponseBase:
    try:
        disaster = DisasterFilterForm(request.GET).chosen()
    except ValidationError as error:
        return HttpResponseBadRequest("\n".join(error.messages), "text/plain; charset=utf-8")
    return send_export(request, "municipalities", municipality_export(disaster), format)


def send_export(request: HttpRequest, what: str, export: Export, format: str) -> HttpResponseBase:
    if format not in (INCIDENT_FORMATS if what == "incidents" else FORMATS):
        raise Http404
    record(AuditAction.EXPORTED, unquote(request.get_full_path()))
    name = f"hinomi-{what}-{timezone.localtime():%Y%m%d-%H%M}"
    return download(name, format, export_chunks(export, format))
