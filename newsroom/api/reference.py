"""The OpenAPI schema, its page, and the 404 for unknown API paths."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.api.access import HasRole, Throttle, TokenAuthentication
from newsroom.api.endpoint import IgnoreAcceptHeader


class Schema(SpectacularJSONAPIView):
    authentication_classes = [TokenAuthentication, SessionAuthentication]  # the latter for `page`
    permission_classes = [HasRole]
    throttle_classes = [Throttle]
    content_negotiation_class = IgnoreAcceptHeader
    required_role = Role.EDITOR


@role_required(Role.EDITOR)
@require_safe
def page(request: DeskRequest) -> HttpResponse:
    return render(request, "api/reference.html")


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest) -> JsonResponse:
    """Django would redirect to add a slash, and a client would then repeat its POST as a GET."""
    message = _("There is no such address. Does it lack its last slash? See /api/v1/docs/.")
    return JsonResponse({"detail": message}, status=404)
