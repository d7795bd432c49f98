"""The history of the rules."""

from django.shortcuts import get_object_or_404
from rest_framework import serializers, status
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.paging import PageParameters
from newsroom.rules.changes import revert_change
from newsroom.rules.models import Change, ChangeAction, RuleKind


class ChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    user = serializers.CharField(allow_null=True, help_text="Null for an expiry or a command")
    created_at = serializers.DateTimeField()
    subject = serializers.ChoiceField(RuleKind.values)
    action = serializers.ChoiceField(ChangeAction.values)
    count = serializers.IntegerField(help_text="Of the rules that it touched")
    sample = serializers.ListField(
        child=serializers.ListField(child=serializers.DictField(allow_null=True)),
        help_text="The first few of them, each as it was before and after",
    )
    reverts = serializers.IntegerField(source="reverts_id", allow_null=True)


class Changes(Endpoint):
    @operation(
        "list_changes",
        Role.TEAM_LEAD,
        parameters=PageParameters,
        responses=ChangeSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """Changes to queries, phrases and mutes, the latest first."""
        changes = (
            Change.objects.defer("edits", "removed_matches").select_related("user").order_by("-id")
        )
        return self.page(changes, ChangeSerializer)


class Revert(Endpoint):
    @operation("revert_change", Role.TEAM_LEAD, request=None, responses={201: ChangeSerializer})
    def post(self, request: ApiRequest, id: int) -> Response:
        """Put back what a change found. Rules that have been edited since are left as they are."""
        reverting = revert_change(get_object_or_404(Change, pk=id), request.user)
        return Response(ChangeSerializer(reverting).data, status.HTTP_201_CREATED)
