"""The base view of the API, and the decorator that declares its handlers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest, HasRole, Throttle, TokenAuthentication
from newsroom.api.bodies import JsonParser, check_length
from newsroom.api.inputs import Parameters
from newsroom.api.paging import CursorPaging

Handler = TypeVar("Handler", bound=Callable[..., Any])


def operation(
    name: str, role: Role, *, parameters: type[Parameters] = Parameters, **schema: Any
) -> Callable[[Handler], Handler]:
    """Declares a handler: who may call it, its query parameters, and the rest of its schema."""

    def decorate(handler: Handler) -> Handler:
        vars(handler).update(required_role=role, parameters=parameters)
        listed = [] if parameters is Parameters else [parameters]
        return extend_schema(operation_id=name, parameters=listed, **schema)(handler)

    return decorate


class IgnoreAcceptHeader(DefaultContentNegotiation):
    """An export's format is in its URL, so `Accept: text/csv` is no reason to refuse."""

    def select_renderer(self, request: ApiRequest, renderers: Sequence[Any], *args: Any) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(GenericAPIView):
    """Each handler must be an `operation`."""

    authentication_classes = [TokenAuthentication]
    permission_classes = [HasRole]
    throttle_classes = [Throttle]
    parser_classes = [JsonParser]
    content_negotiation_class = IgnoreAcceptHeader
    pagination_class = CursorPaging
    metadata_class = None
    http_method_names = ["get", "post", "put", "patch", "delete"]

    request: ApiRequest
    required_role: Role
    parameters: dict[str, Any]

    def initial(self, request: ApiRequest, *args: Any, **kwargs: Any) -> None:
        if request.method not in self.allowed_methods:
            self.http_method_not_allowed(request)
        handler = getattr(self, request.method.lower())
        self.required_role = handler.required_role
        super().initial(request, *args, **kwargs)
        check_length(request)
        self.parameters = handler.parameters.read(request.query_params)

    def page(self, rows: QuerySet[Any], serializer: Any) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)
