from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers, status
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.inputs import Body, IdField
from newsroom.posts.choices import CORRECTABLE
from newsroom.posts.corrections import correct_posts, undo_correction
from newsroom.posts.models import Correction, Post


class CorrectionSerializer(Body):
    """What an editor says a post's `importance` or `harm` is. The harm `none` removes a mark."""

    id = serializers.IntegerField(read_only=True)
    post = IdField(source="post_id")
    field = serializers.ChoiceField(list(CORRECTABLE))
    value = serializers.ChoiceField([value for values in CORRECTABLE.values() for value in values])
    editor = serializers.CharField(source="editor.username", read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class Corrections(Endpoint):
    @operation(
        "correct_post",
        Role.EDITOR,
        request=CorrectionSerializer,
        responses={201: CorrectionSerializer},
    )
    def post(self, request: ApiRequest) -> Response:
        """Correct a post's grade or harm. Saying the same again, as a retry does, adds nothing."""
        fields = CorrectionSerializer.read(request.data)
        if not Post.objects.present().filter(pk=(id := fields.pop("post_id"))).exists():
            raise ValidationError({"post": _("There is no such post, or its author deleted it.")})
        correction = correct_posts([id], request.user, **fields)[id]
        return Response(CorrectionSerializer(correction).data, status.HTTP_201_CREATED)


class UndoCorrection(Endpoint):
    @operation("undo_correction", Role.EDITOR, request=None, responses={204: None})
    def post(self, request: ApiRequest, id: int) -> Response:
        """Take back your own correction, so that the one before it, or the model, stands again."""
        undo_correction(get_object_or_404(Correction, pk=id), request.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
