from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers, status
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.inputs import Body, IdField
from newsroom.api.paging import PageParameters
from newsroom.posts.choices import CATEGORIES, REASONS, VERDICTS
from newsroom.posts.models import Annotation, Post
from newsroom.posts.verdicts import give_verdict, undo_verdict


class VerdictSerializer(Body):
    """What an editor says a post is. Only noise has a reason, and only the rest a category."""

    id = serializers.IntegerField(read_only=True)
    post = IdField(source="post_id")
    verdict = serializers.ChoiceField(list(VERDICTS))
    category = serializers.ChoiceField(list(CATEGORIES), allow_blank=True, default="")
    reason = serializers.ChoiceField(list(REASONS), allow_blank=True, default="")
    not_for_us = serializers.BooleanField(default=False, help_text="Real, but too small or far")
    ruling = serializers.BooleanField(default=False, help_text="A team lead's last word")
    editor = serializers.CharField(source="editor.username", read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class VerdictParameters(PageParameters):
    post = IdField(required=False)
    editor = serializers.CharField(required=False, help_text="A user name")


class Verdicts(Endpoint):
    @operation(
        "list_verdicts",
        Role.TEAM_LEAD,
        parameters=VerdictParameters,
        responses=VerdictSerializer(many=True),
    )
    def get(self, request: ApiRequest) -> Response:
        """Each editor's standing verdict on each post, the latest first."""
        verdicts = Annotation.objects.standing().select_related("editor").order_by("-id")
        if post := self.parameters.get("post"):
            verdicts = verdicts.filter(post=post)
        if editor := self.parameters.get("editor"):
            verdicts = verdicts.filter(editor__username=editor)
        return self.page(verdicts, VerdictSerializer)

    @operation(
        "give_verdict", Role.EDITOR, request=VerdictSerializer, responses={201: VerdictSerializer}
    )
    def post(self, request: ApiRequest) -> Response:
        """Give a verdict. Saying the same again, as a retry does, adds nothing."""
        fields = VerdictSerializer.read(request.data)
        if not (post := Post.objects.present().filter(pk=fields.pop("post_id")).first()):
            raise ValidationError({"post": _("There is no such post, or its author deleted it.")})
        verdict = give_verdict(post, request.user, **fields)
        return Response(VerdictSerializer(verdict).data, status.HTTP_201_CREATED)


class UndoVerdict(Endpoint):
    @operation("undo_verdict", Role.EDITOR, request=None, responses={204: None})
    def post(self, request: ApiRequest, id: int) -> Response:
        """Take back your own verdict, so that your previous one on the post stands again."""
        undo_verdict(get_object_or_404(Annotation, pk=id), request.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
