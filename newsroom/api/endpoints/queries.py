from django.shortcuts import get_object_or_404
from rest_framework import serializers, status
from rest_framework.response import Response

from classifier.text.query import MAX_LENGTH
from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.inputs import Body
from newsroom.api.paging import PageParameters
from newsroom.rules.changes import remove_rules, save_rule
from newsroom.rules.edits import state_of
from newsroom.rules.models import Query


class QuerySerializer(Body):
    """A keyword query. A post that matches one is always judged in full."""

    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=Query._meta.get_field("name").max_length)
    source = serializers.CharField(max_length=MAX_LENGTH, help_text="In the query language")
    enabled = serializers.BooleanField(default=True)
    created_at = serializers.DateTimeField(read_only=True)


class Queries(Endpoint):
    @operation(
        "list_queries",
        Role.TEAM_LEAD,
        parameters=PageParameters,
        responses=QuerySerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """The desk's keyword queries."""
        return self.page(Query.objects.order_by("id"), QuerySerializer)

    @operation(
        "add_query", Role.TEAM_LEAD, request=QuerySerializer, responses={201: QuerySerializer}
    )
    def post(self, request: ApiRequest) -> Response:
        """Add a query. Recent posts are matched with it."""
        query = Query(**QuerySerializer.read(request.data))
        save_rule(query, request.user)
        return Response(QuerySerializer(query).data, status.HTTP_201_CREATED)


class OneQuery(Endpoint):
    @operation("read_query", Role.TEAM_LEAD, responses=QuerySerializer)
    def get(self, request: ApiRequest, id: int) -> Response:
        """One query."""
        return Response(QuerySerializer(get_object_or_404(Query, pk=id)).data)

    @operation("change_query", Role.TEAM_LEAD, request=QuerySerializer, responses=QuerySerializer)
    def patch(self, request: ApiRequest, id: int) -> Response:
        """Change the keys that are sent."""
        query = get_object_or_404(Query, pk=id)
        seen = state_of(query)
        vars(query).update(QuerySerializer.read(request.data, partial=True))
        save_rule(query, request.user, seen=seen)
        return Response(QuerySerializer(query).data)

    @operation("remove_query", Role.TEAM_LEAD, responses={204: None})
    def delete(self, request: ApiRequest, id: int) -> Response:
        """Remove a query, unless a column or an alert rule uses it."""
        remove_rules([get_object_or_404(Query, pk=id)], request.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
