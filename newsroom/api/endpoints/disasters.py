"""Reading disasters, with what their posts say of each municipality."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.paging import PageParameters
from newsroom.incidents.disaster_counts import municipality_counts
from newsroom.incidents.models import Disaster
from newsroom.posts.choices import CATEGORIES


class DisasterSerializer(serializers.Serializer):
    """One great event. `incidents/?disaster=` lists the incidents under it."""

    id = serializers.IntegerField()
    headline = serializers.CharField()
    category = serializers.ChoiceField(list(CATEGORIES))
    prefectures = serializers.ListField(child=serializers.CharField())
    lat = serializers.FloatField(allow_null=True)
    lon = serializers.FloatField(allow_null=True)
    started_at = serializers.DateTimeField()
    last_at = serializers.DateTimeField(help_text="Of its latest bulletin, or surge of posts")
    official = serializers.BooleanField(help_text="A bulletin has announced it")


class MunicipalitySerializer(serializers.Serializer):
    """Counts of first-hand posts. A name is empty where the posts do not give it."""

    prefecture = serializers.CharField()
    municipality = serializers.CharField()
    reports = serializers.IntegerField()
    harm = serializers.DictField(child=serializers.IntegerField())
    damage = serializers.DictField(child=serializers.IntegerField())


class CountedDisasterSerializer(DisasterSerializer):
    """A disaster with its municipalities, the worst first."""

    municipalities = MunicipalitySerializer(many=True)


class Disasters(Endpoint):
    @operation(
        "list_disasters",
        Role.EDITOR,
        parameters=PageParameters,
        responses=DisasterSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """The latest first."""
        return self.page(Disaster.objects.listed(), DisasterSerializer)


class OneDisaster(Endpoint):
    @operation("read_disaster", Role.EDITOR, responses=CountedDisasterSerializer)
    def get(self, request: ApiRequest, id: int) -> Response:
        """One disaster, with each municipality's counts by harm and damage."""
        disaster: Any = get_object_or_404(Disaster.objects.listed(), pk=id)
        disaster.municipalities = municipality_counts(disaster)
        return Response(CountedDisasterSerializer(disaster).data)
