"""Reading incidents."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from newsroom.accounts.models import Role, User
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.endpoints.posts import PostSerializer
from newsroom.api.inputs import parameters_of
from newsroom.api.paging import PageParameters
from newsroom.desk.cards import cards_for
from newsroom.incidents.briefing import shown_reports
from newsroom.incidents.choices import STANDINGS, SUBJECTS
from newsroom.incidents.models import FollowUp, Incident, Precision, Status
from newsroom.incidents.records import incident_record
from newsroom.posts.choices import CATEGORIES, DAMAGES, HARMS, IMPORTANCES
from newsroom.stories.forms import LIVE, IncidentFilterForm

PageFilters: Any = parameters_of(IncidentFilterForm)


class UserField(serializers.CharField):
    def run_validation(self, *args: Any) -> User | None:
        if not (name := super().run_validation(*args)):
            return None
        if not (user := User.objects.filter(username=name, is_active=True).first()):
            raise serializers.ValidationError(_("There is no such user."))
        return user


class IncidentFilters(PageFilters):
    assignee = UserField(required=False, help_text="A user name")


class IncidentParameters(IncidentFilters, PageParameters):
    pass


class IncidentSerializer(serializers.Serializer):
    """`text` and `url` are those of its most important post."""

    id = serializers.IntegerField()
    headline = serializers.CharField()
    status = serializers.ChoiceField(Status.values)
    assignee = serializers.CharField()
    category = serializers.ChoiceField(list(CATEGORIES))
    subject = serializers.ChoiceField(list(SUBJECTS), allow_blank=True)
    importance = serializers.ChoiceField(list(IMPORTANCES), allow_null=True)
    harm = serializers.ChoiceField(list(HARMS), allow_null=True)
    damage = serializers.ListField(child=serializers.ChoiceField(list(DAMAGES)))
    doubted = serializers.BooleanField(help_text="As many deny it, or were false, as saw it")
    follow_up = serializers.ChoiceField(
        FollowUp.values, allow_null=True, help_text="Why it is back"
    )
    snoozed_until = serializers.DateTimeField(allow_null=True)
    reported_at = serializers.DateTimeField(allow_null=True)
    disaster = serializers.IntegerField(allow_null=True)
    place = serializers.CharField()
    prefectures = serializers.ListField(child=serializers.CharField())
    lat = serializers.FloatField(allow_null=True)
    lon = serializers.FloatField(allow_null=True)
    pinned = serializers.BooleanField(help_text="An editor has set its place")
    precision = serializers.ChoiceField(
        Precision.values, allow_null=True, help_text="Of that place"
    )
    first_at = serializers.DateTimeField()
    last_at = serializers.DateTimeField()
    witnesses = serializers.IntegerField(help_text="Copies and one author's repeats count as one")
    with_pictures = serializers.IntegerField()
    posts = serializers.IntegerField(help_text="Without copies, parrots and denials")
    copies = serializers.IntegerField()
    parrots = serializers.IntegerField(help_text="Replies that only repeat their parent")
    relays = serializers.IntegerField(help_text="By accounts that are not marked")
    news_relays = serializers.IntegerField(help_text="By those marked as news outlets")
    official_relays = serializers.IntegerField(help_text="By those marked as official")
    denials = serializers.IntegerField()
    false_posts = serializers.IntegerField()
    life_at_risk = serializers.BooleanField()
    score = serializers.FloatField(help_text="Of its strongest witness")
    text = serializers.CharField()
    url = serializers.CharField()

    def to_representation(self, incident: Incident) -> dict[str, Any]:
        return super().to_representation(incident_record(incident))


class ReportSerializer(serializers.Serializer):
    standing = serializers.ChoiceField(list(STANDINGS), help_text="Its part in the incident")
    post = PostSerializer()


def current_incident(id: int) -> Incident:
    """The id of an incident that was merged away names the one that took it in."""
    incident = get_object_or_404(Incident, pk=id)
    return incident.merged_into or incident


class Incidents(Endpoint):
    @operation(
        "list_incidents",
        Role.EDITOR,
        parameters=IncidentParameters,
        responses=IncidentSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """By rank. By default: open, active in the last 24 hours, and in the desk's prefectures."""
        selection = IncidentFilterForm(self.parameters, LIVE).selection()
        return self.page(selection.incidents(), IncidentSerializer)


class Timeline(Endpoint):
    @operation(
        "list_incident_posts",
        Role.EDITOR,
        parameters=PageParameters,
        responses=ReportSerializer(many=True),
    )
    def get(self, request: ApiRequest, id: int) -> Response:
        """An incident's posts, copies included, the earliest first."""
        reports = self.paginate_queryset(shown_reports(current_incident(id)).order_by("at", "id"))
        cards = cards_for([report.post for report in reports], request.user)
        rows = [
            {"standing": report.standing, "post": card}
            for report, card in zip(reports, cards, strict=True)
        ]
        return self.get_paginated_response(ReportSerializer(rows, many=True).data)
