from rest_framework import serializers
from rest_framework.response import Response

from newsroom.accounts.models import Role, User
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation


class AccountSerializer(serializers.Serializer):
    username = serializers.CharField()
    role = serializers.SerializerMethodField(help_text="`editor`, `team_lead` or `admin`")

    def get_role(self, user: User) -> str:
        return Role(user.role).name.lower()


class Account(Endpoint):
    @operation("read_account", Role.EDITOR, responses=AccountSerializer)
    def get(self, request: ApiRequest) -> Response:
        """Whose token this is."""
        return Response(AccountSerializer(request.user).data)
