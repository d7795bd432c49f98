"""The model's judgement of a text, and the endpoint that judges one without storing it."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from classifier.labels import Subject
from classifier.signals.places.place import PlaceKind
from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest, JudgingThrottle, Throttle
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.inputs import Body
from newsroom.api.openapi import error_response
from newsroom.desk.cards import Card, preview_card
from newsroom.posts.choices import (
    CATEGORIES,
    DAMAGES,
    HARMS,
    IMPORTANCES,
    PHRASE_KINDS,
    STANCES,
    VERDICTS,
)
from newsroom.posts.incoming import MAX_TEXT_LENGTH
from newsroom.scoring.judge_requests import judge_texts


class PhraseSpanSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(PHRASE_KINDS))
    text = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class PlaceSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.ChoiceField([kind.value for kind in PlaceKind])
    prefecture = serializers.CharField(help_text="Empty if the name is ambiguous or spans several")
    municipality = serializers.CharField()
    lat = serializers.FloatField(allow_null=True)
    lon = serializers.FloatField(allow_null=True)
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class ChoiceOrNullField(serializers.ChoiceField):
    """Gives null for a column that is empty."""

    def __init__(self, choices: Iterable[str], **options: Any) -> None:
        super().__init__([*map(str, choices)], allow_null=True, **options)

    def to_representation(self, value: str) -> str | None:
        return value or None


class JudgedSerializer(serializers.Serializer):
    """Of a `Card`. Offsets count the code points of `text`."""

    text = serializers.CharField(source="post.text")
    score = serializers.FloatField(
        source="post.score", allow_null=True, help_text="From 0 to 1. Null until it is judged"
    )
    lead = serializers.BooleanField(source="post.lead", help_text="It reaches the threshold")
    verdict = serializers.ChoiceField(list(VERDICTS), source="post.verdict", allow_blank=True)
    category = serializers.ChoiceField(list(CATEGORIES), source="post.category", allow_blank=True)
    importance = ChoiceOrNullField(
        IMPORTANCES, source="post.importance", help_text="Null for plain noise"
    )
    harm = ChoiceOrNullField(HARMS, source="post.harm")
    damage = serializers.ListField(
        child=serializers.ChoiceField(list(DAMAGES)), source="post.damage_tags"
    )
    subject = ChoiceOrNullField(Subject, source="post.subject", help_text="Finer than `category`")
    priority = serializers.FloatField(
        source="post.priority", help_text="The desk's order among posts of one age, highest first"
    )
    phrases = serializers.SerializerMethodField()
    hypothesis = serializers.BooleanField(source="post.hypothesis")
    queries = serializers.ListField(child=serializers.CharField(), help_text="Those that match")
    places = PlaceSerializer(source="post.found_places", many=True)
    stance = serializers.ChoiceField(list(STANCES), source="post.stance", allow_blank=True)
    life_at_risk = serializers.BooleanField(source="post.life_at_risk")
    denies = serializers.BooleanField(source="post.denies")

    @extend_schema_field(PhraseSpanSerializer(many=True))
    def get_phrases(self, card: Card) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "text": card.post.text[start:end], "start": start, "end": end}
            for kind, start, end in card.post.phrases
        ]


class JudgementSerializer(JudgedSerializer):
    """Offsets count the code points of `text`."""

    attention = serializers.SerializerMethodField(
        help_text="A weight for each code point, summing to 1. Null if the network read none"
    )

    def get_attention(self, card: Card) -> list[float] | None:
        heat = bytes(card.post.attention)
        return [level / total for level in heat] if (total := sum(heat)) else None


class TextSerializer(Body):
    """A post's text, as it was written."""

    text = serializers.CharField(max_length=MAX_TEXT_LENGTH, trim_whitespace=False)


class JudgeText(Endpoint):
    throttle_classes = [Throttle, JudgingThrottle]

    @operation(
        "judge_text",
        Role.EDITOR,
        request=TextSerializer,
        responses={200: JudgementSerializer, 503: error_response("No worker answered in time")},
    )
    def post(self, request: ApiRequest) -> Response:
        """Judge a text with the active model and the desk's rules, without storing it."""
        text = TextSerializer.read(request.data)["text"]
        return Response(JudgementSerializer(preview_card(text, *judge_texts([text]))).data)
