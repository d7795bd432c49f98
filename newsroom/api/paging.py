"""Cursor paging over any ordering that ends in the id.

The framework's own looks at the first column only, and a ranked list begins with a boolean.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.core import signing
from django.db.models import Model, Q, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from newsroom.api.inputs import Parameters

PAGE_SIZE, MAX_PAGE_SIZE = 50, 500


class PageParameters(Parameters):
    cursor = serializers.CharField(required=False, help_text="As the last page's `next` gives it")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


class CursorPaging(BasePagination):
    """The cursor holds the last row's values, so rows that come and go shift nothing."""

    def paginate_queryset(self, rows: QuerySet[Any], request: Request, view: Any = None) -> list:
        limit, cursor = view.parameters["limit"], view.parameters.get("cursor")
        ordering = [str(term) for term in rows.query.order_by]
        salt = f"{rows.model._meta.label} {ordering}"
        try:
            ranges = _after(ordering, signing.loads(cursor, salt=salt)) if cursor else [Q()]
        except signing.BadSignature:
            message = _("This cursor is not from this list. Start again without one.")
            raise serializers.ValidationError({"cursor": [message]}) from None
        page: list[Model] = []
        for condition in ranges:
            page += rows.filter(condition)[: limit + 1 - len(page)]
            if len(page) > limit:
                break
        self.next = None
        if page[limit:]:
            cursor = signing.dumps(_position(page[limit - 1], ordering), salt=salt)
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return page[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        address = {"type": "string", "nullable": True, "description": "Null on the last page"}
        properties = {"next": address, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}


def _position(row: Model, ordering: Sequence[str]) -> list[Any]:
    values = [getattr(row, term.removeprefix("-")) for term in ordering]
    return [value.isoformat() if isinstance(value, datetime) else value for value in values]


def _after(ordering: Sequence[str], position: Sequence[Any]) -> Iterator[Q]:
    """All that follows a position, as one index seek for each column. An OR would be a scan."""
    names = [term.removeprefix("-") for term in ordering]
    known = list(zip(names, position, strict=True))
    for column in reversed(range(len(names))):
        # Django writes `lead=True` as a bare `WHERE lead`, for which SQLite uses no index.
        ties = {f"{name}__in": [value] for name, value in known[:column]}
        beyond = "lt" if ordering[column].startswith("-") else "gt"
        yield Q(**ties, **{f"{names[column]}__{beyond}": position[column]})
