from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest, ExportThrottle, Throttle
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.endpoints.incidents import IncidentFilters
from newsroom.api.endpoints.posts import PostFilters, selected_posts
from newsroom.api.inputs import parameters_of
from newsroom.desk.filters import EVERYTHING
from newsroom.exports.records import (
    FORMATS,
    INCIDENT_FORMATS,
    incident_export,
    municipality_export,
    post_export,
    verdict_export,
)
from newsroom.exports.views import send_export
from newsroom.formats.tables.writing import CONTENT_TYPES
from newsroom.stories.forms import EVERY_INCIDENT, DisasterFilterForm, IncidentFilterForm

FILES: dict[Any, Any] = {
    (200, CONTENT_TYPES[format].partition(";")[0]): OpenApiTypes.BINARY for format in FORMATS
} | {(200, CONTENT_TYPES["geojson"]): OpenApiTypes.OBJECT}


@extend_schema(parameters=[OpenApiParameter("extension", location="path", enum=FORMATS)])
class ExportEndpoint(Endpoint):
    throttle_classes = [Throttle, ExportThrottle]


class PostExport(ExportEndpoint):
    @operation("export_posts", Role.EDITOR, parameters=PostFilters, responses=FILES)
    def get(self, request: ApiRequest, extension: str) -> HttpResponseBase:
        """A whole list as one file, which can be imported again."""
        export = post_export(selected_posts(self.parameters, EVERYTHING))
        return send_export(request, "posts", export, extension)


@extend_schema(parameters=[OpenApiParameter("extension", location="path", enum=INCIDENT_FORMATS)])
class IncidentExport(ExportEndpoint):
    @operation("export_incidents", Role.EDITOR, parameters=IncidentFilters, responses=FILES)
    def get(self, request: ApiRequest, extension: str) -> HttpResponseBase:
        """Incidents as one file. In GeoJSON, one without a point has a null geometry."""
        selection = IncidentFilterForm(self.parameters, EVERY_INCIDENT).selection()
        return send_export(request, "incidents", incident_export(selection.incidents()), extension)


class MunicipalityExport(ExportEndpoint):
    @operation(
        "export_municipalities",
        Role.EDITOR,
        parameters=parameters_of(DisasterFilterForm),
        responses=FILES,
    )
    def get(self, request: ApiRequest, extension: str) -> HttpResponseBase:
        """Each municipality's counts by harm and damage, for one disaster or for all."""
        export = municipality_export(DisasterFilterForm(self.parameters).chosen())
        return send_export(request, "municipalities", export, extension)


class VerdictExport(ExportEndpoint):
    @operation("export_verdicts", Role.TEAM_LEAD, responses=FILES)
    def get(self, request: ApiRequest, extension: str) -> HttpResponseBase:
        """Every standing verdict with its post, as one file."""
        return send_export(request, "verdicts", verdict_export(), extension)
