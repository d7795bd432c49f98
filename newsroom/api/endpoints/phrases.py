from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers, status
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.bodies import items_of
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.errors import error_body
from newsroom.api.inputs import Body, Parameters
from newsroom.api.paging import PageParameters
from newsroom.rules.adding import add_phrases, check_phrases
from newsroom.rules.changes import remove_rules, save_rule
from newsroom.rules.edits import state_of
from newsroom.rules.models import LISTS, MAX_LENGTH, Phrase, phrases_containing
from newsroom.rules.phrase_files import read_expiry
from newsroom.rules.phrase_preview import PhrasePreview


class ExpiresAtField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        """A date alone means the end of that day, as in a file."""
        time = super().to_internal_value(value)
        return read_expiry(str(value)) or time


class PhraseSerializer(Body):
    """An entry in one of the three phrase lists, or an incident word."""

    id = serializers.IntegerField(read_only=True)
    kind = serializers.ChoiceField(list(LISTS), help_text="The list that it is on")
    text = serializers.CharField(max_length=MAX_LENGTH)
    always = serializers.BooleanField(
        default=False, help_text="The title counts with no sign in the post that a work is meant"
    )
    expires_at = ExpiresAtField(allow_null=True, default=None)
    created_at = serializers.DateTimeField(read_only=True)


class RefusedPhraseSerializer(serializers.Serializer):
    index = serializers.IntegerField(help_text="In the list, from 0")
    cause = serializers.CharField()


class AddedPhrasesSerializer(serializers.Serializer):
    added = PhraseSerializer(many=True)
    listed = serializers.IntegerField(help_text="How many were there already")
    refused = RefusedPhraseSerializer(many=True)


class PhraseParameters(PageParameters):
    kind = serializers.ChoiceField(list(LISTS), required=False)
    q = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_LENGTH, help_text="Part of the text"
    )


class Confirmation(Parameters):
    confirm = serializers.BooleanField(
        default=False, help_text="Even if it marks confirmed leads as unreal"
    )


class PhraseEndpoint(Endpoint):
    def warnings(self, phrases: Sequence[Phrase]) -> list[tuple[Phrase, str]]:
        """The phrases for which the page would ask for confirmation, each with the reason."""
        if self.parameters["confirm"]:
            return []
        preview = PhrasePreview(phrases)
        message = _("Confirmed leads that it would mark as unreal: %d. Insist with confirm=true.")
        return [(each, message % len(hit)) for each in phrases if (hit := preview.leads_hit(each))]


class Phrases(PhraseEndpoint):
    @operation(
        "list_phrases",
        Role.TEAM_LEAD,
        parameters=PhraseParameters,
        responses=PhraseSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """The phrase lists and the incident words, the latest first."""
        phrases = phrases_containing(self.parameters["q"]).order_by("-id")
        if kind := self.parameters.get("kind"):
            phrases = phrases.filter(kind=kind)
        return self.page(phrases, PhraseSerializer)

    @operation(
        "add_phrases",
        Role.TEAM_LEAD,
        parameters=Confirmation,
        request=PhraseSerializer(many=True),
        responses=AddedPhrasesSerializer,
    )
    def post(self, request: ApiRequest) -> Response:
        """Add a list of phrases as one change. A bad item loses no other."""
        items = items_of(request.data)
        phrases, causes = _read(items)
        offered = check_phrases(list(phrases.values()))
        left_out = {id(each): why for each, why in offered.refused + self.warnings(offered.new)}
        causes |= {at: left_out[id(each)] for at, each in phrases.items() if id(each) in left_out}
        if items and len(causes) == len(items):
            raise ValidationError({str(index): cause for index, cause in causes.items()})
        added = add_phrases(
            [each for each in offered.new if id(each) not in left_out], request.user
        )
        outcome = {
            "added": added.new,
            "listed": len(items) - len(causes) - len(added.new),
            "refused": [{"index": index, "cause": causes[index]} for index in sorted(causes)],
        }
        return Response(AddedPhrasesSerializer(outcome).data)


class OnePhrase(PhraseEndpoint):
    @operation("read_phrase", Role.TEAM_LEAD, responses=PhraseSerializer)
    def get(self, request: ApiRequest, id: int) -> Response:
        """One phrase."""
        return Response(PhraseSerializer(get_object_or_404(Phrase, pk=id)).data)

    @operation(
        "change_phrase",
        Role.TEAM_LEAD,
        parameters=Confirmation,
        request=PhraseSerializer,
        responses=PhraseSerializer,
    )
    def patch(self, request: ApiRequest, id: int) -> Response:
        """Change the keys that are sent."""
        phrase = get_object_or_404(Phrase, pk=id)
        seen = state_of(phrase)
        vars(phrase).update(PhraseSerializer.read(request.data, partial=True))
        phrase.clean()
        if (phrase.kind, phrase.text) != (seen["kind"], seen["text"]) or phrase.always > seen[
            "always"
        ]:
            for _phrase, warning in self.warnings([phrase]):
                raise ValidationError({"text": warning})
        save_rule(phrase, request.user, seen=seen)
        return Response(PhraseSerializer(phrase).data)

    @operation("remove_phrase", Role.TEAM_LEAD, responses={204: None})
    def delete(self, request: ApiRequest, id: int) -> Response:
        """Remove a phrase. It will not be suggested again."""
        remove_rules([get_object_or_404(Phrase, pk=id)], request.user)
        return Response(status=status.HTTP_204_NO_CONTENT)


def _read(items: Sequence[Any]) -> tuple[dict[int, Phrase], dict[int, str]]:
    """The phrases and the faults, each by its place in the list."""
    reader = PhraseSerializer()
    phrases, causes = {}, {}
    for index, item in enumerate(items):
        try:
            phrases[index] = Phrase(**reader.run_validation(item))
        except serializers.ValidationError as error:
            causes[index] = error_body(error)["detail"]
    return phrases, causes
