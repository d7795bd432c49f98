"""The parts of the OpenAPI schema that all endpoints share: roles and error responses."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

COMMON_ERRORS = {
    400: "Something sent is invalid",
    401: "The token is missing, revoked or of a deactivated user",
    403: "The token's user lacks the role",
    429: "Too many requests: wait for `Retry-After` seconds",
}
ERRORS_WITH_AN_ID = {404: "There is no such thing"}
ERRORS_WITH_A_BODY = {413: "The body or its list is too long", 415: "The body is not JSON"}


class RefusalSerializer(serializers.Serializer):
    detail = serializers.CharField()
    # Renamed to `fields` below: a serializer already has an attribute of that name.
    faults = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="What is wrong with each key or item that is at fault",
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        fields["fields"] = fields.pop("faults")
        return fields


def error_response(cause: str) -> OpenApiResponse:
    return OpenApiResponse(RefusalSerializer, cause)


class AutoSchema(openapi.AutoSchema):
    def get_description(self) -> str:
        handler = getattr(self.view, self.method.lower())
        return f"{super().get_description()}\n\nLowest role: {handler.required_role.label}."

    def get_operation(self, *args: Any, **options: Any) -> dict[str, Any] | None:
        if not (operation := super().get_operation(*args, **options)):
            return None
        causes = COMMON_ERRORS | (ERRORS_WITH_AN_ID if "{" in self.path else {})
        causes |= ERRORS_WITH_A_BODY if self.method in ("POST", "PUT", "PATCH") else {}
        schema = self.resolve_serializer(RefusalSerializer(), "response").ref
        refusals = {
            str(code): {
                "content": {"application/json": {"schema": {**schema}}},
                "description": cause,
            }
            for code, cause in causes.items()
        }
        operation["responses"] = dict(sorted((refusals | operation["responses"]).items()))
        return operation
