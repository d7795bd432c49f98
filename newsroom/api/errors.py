"""Every error response has one shape: a `detail` message, and `fields` for errors by key."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from rest_framework import exceptions, status
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from classifier.card import ModelError
from newsroom.posts.storing import storable
from newsroom.scoring.judge_requests import NotJudged

FIELDS_IN_DETAIL = 5


class ApiError(exceptions.APIException):
    def __init__(self, detail: str, status_code: int = status.HTTP_400_BAD_REQUEST) -> None:
        super().__init__(detail)
        self.status_code = status_code


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError | exceptions.ValidationError):
        return Response(error_body(error), status.HTTP_400_BAD_REQUEST)
    if isinstance(error, ModelError):
        error = ApiError(str(error), status.HTTP_409_CONFLICT)
    elif isinstance(error, NotJudged):
        error = ApiError(str(error), status.HTTP_503_SERVICE_UNAVAILABLE)
    return exception_handler(error, context)


def error_body(error: ValidationError | exceptions.ValidationError) -> dict[str, Any]:
    errors = _flattened(as_serializer_error(error))
    # A message may quote what was sent, and half an emoji cannot be encoded.
    fields = {storable(name): [*map(storable, messages)] for name, messages in errors}
    general = [
        *fields.pop(NON_FIELD_ERRORS, ()),
        *fields.pop(api_settings.NON_FIELD_ERRORS_KEY, ()),
    ]
    named = [f"{name}: {' '.join(messages)}" for name, messages in fields.items()]
    return {"detail": " ".join(general + named[:FIELDS_IN_DETAIL]), "fields": fields}


def _flattened(errors: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, messages in errors.items():
        if isinstance(messages, dict):
            yield from _flattened(messages, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", [*map(str, messages)]
