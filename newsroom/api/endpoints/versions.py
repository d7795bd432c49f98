from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.openapi import error_response
from newsroom.api.paging import PageParameters
from newsroom.versions.activation import current_activation, promote, roll_back
from newsroom.versions.models import Version
from newsroom.versions.storage import starter_version


class ModelVersionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    origin = serializers.ChoiceField(Version.Origin.values)
    created_at = serializers.DateTimeField()
    threshold = serializers.FloatField(help_text="As it was trained")
    size = serializers.IntegerField(help_text="Of its weights, in bytes")


class ActiveModelSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="version.pk")
    name = serializers.CharField(source="version.name")
    threshold = serializers.FloatField(help_text="The score from which a post is a lead")


def _active() -> Response:
    return Response(ActiveModelSerializer(current_activation()).data)


class Versions(Endpoint):
    @operation(
        "list_models",
        Role.ADMIN,
        parameters=PageParameters,
        responses=ModelVersionSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """Every model version, the latest first."""
        starter_version()
        return self.page(Version.objects.defer("learnt").order_by("-id"), ModelVersionSerializer)


class Active(Endpoint):
    @operation("read_active_model", Role.EDITOR, responses=ActiveModelSerializer)
    def get(self, request: ApiRequest) -> Response:
        """The model that judges posts now."""
        return _active()


class Promote(Endpoint):
    @operation(
        "promote_model",
        Role.ADMIN,
        request=None,
        responses={200: ActiveModelSerializer, 409: error_response("It is damaged")},
    )
    def post(self, request: ApiRequest, id: int) -> Response:
        """Make it the active model. Recent unreviewed posts are scored again."""
        promote(get_object_or_404(Version, pk=id), request.user)
        return _active()


class RollBack(Endpoint):
    @operation(
        "roll_back_model",
        Role.ADMIN,
        request=None,
        responses={
            200: ActiveModelSerializer,
            409: error_response("It is not active, or is the first"),
        },
    )
    def post(self, request: ApiRequest, id: int) -> Response:
        """Leave this model, which must be active, for the one before it."""
        roll_back(request.user, leaving=get_object_or_404(Version, pk=id))
        return _active()
