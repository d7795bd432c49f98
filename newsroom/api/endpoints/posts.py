from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample
from rest_framework import serializers
from rest_framework.response import Response

from newsroom.accounts.models import Role
from newsroom.api.access import ApiRequest
from newsroom.api.bodies import JsonLinesParser, JsonParser, NdjsonParser, items_of
from newsroom.api.endpoint import Endpoint, operation
from newsroom.api.endpoints import ingest
from newsroom.api.endpoints.corrections import CorrectionSerializer
from newsroom.api.endpoints.judgements import JudgedSerializer, JudgementSerializer
from newsroom.api.endpoints.verdicts import VerdictSerializer
from newsroom.api.inputs import parameters_of
from newsroom.api.paging import PageParameters
from newsroom.desk.cards import cards_for
from newsroom.desk.filters import EVERYTHING, TO_REVIEW, SelectionForm
from newsroom.desk.selection import Selection
from newsroom.posts.choices import VERIFICATIONS
from newsroom.posts.erasing import erase_by_hand
from newsroom.posts.fetching import post_ids_by_key
from newsroom.posts.incoming import MAX_ID_LENGTH, MAX_NETWORK_LENGTH, UNKNOWN_NETWORK
from newsroom.posts.models import Post
from newsroom.sources.files.json_records import wrapped_items

PageFilters: Any = parameters_of(SelectionForm)


class PostSerializer(JudgedSerializer):
    """`verdict` and `category` are the model's; the editors' are in `verdicts`.

    `importance`, `harm`, `life_at_risk` and `priority` take `corrections` into account.
    """

    id = serializers.IntegerField(source="post.pk", help_text="On this desk")
    network = serializers.CharField(source="post.network")
    external_id = serializers.CharField(source="post.external_id", help_text="On its network")
    author = serializers.CharField(source="post.author")
    author_name = serializers.CharField(source="post.author_name")
    author_handle = serializers.CharField(
        source="post.author_handle", help_text="Where `author` is an id, as on Bluesky"
    )
    author_location = serializers.CharField(source="post.author_location")
    url = serializers.CharField(source="post.url")
    reply_to = serializers.CharField(source="post.reply_to", help_text="Or the post that it quotes")
    media = ingest.MediaSerializer(source="post.media", many=True)
    sensitive = serializers.BooleanField(source="post.sensitive")
    lat = serializers.FloatField(source="post.lat", allow_null=True)
    lon = serializers.FloatField(source="post.lon", allow_null=True)
    repost_count = serializers.IntegerField(source="post.repost_count")
    created_at = serializers.DateTimeField(source="post.created_at")
    received_at = serializers.DateTimeField(source="post.received_at")
    edited_at = serializers.DateTimeField(source="post.edited_at", allow_null=True)
    source = serializers.CharField(source="post.source")
    model = serializers.CharField(source="post.model_name", help_text="The one that judged it")
    incident = serializers.IntegerField(source="incident.pk", allow_null=True, default=None)
    copies = serializers.IntegerField(help_text="Posts with nearly this text, itself included")
    verification = serializers.ChoiceField(
        [state for state in VERIFICATIONS if state], source="post.verification", allow_blank=True
    )
    verdicts = VerdictSerializer(many=True, help_text="Each editor's standing verdict")
    corrections = CorrectionSerializer(many=True, help_text="Those that override the model")


class ExplainedPostSerializer(PostSerializer, JudgementSerializer):
    """A post with its attention weights."""


class PostFilters(PageFilters):
    q = serializers.CharField(required=False, allow_blank=True, help_text="In the query language")
    score = serializers.IntegerField(
        required=False, min_value=0, max_value=100, help_text="The lowest score, in per cent"
    )


class ListParameters(PostFilters, PageParameters):
    external_id = serializers.CharField(
        required=False, max_length=MAX_ID_LENGTH, help_text="The `id` that a post was sent with"
    )
    network = serializers.CharField(required=False, max_length=MAX_NETWORK_LENGTH)


def selected_posts(parameters: dict[str, Any], defaults: Selection) -> QuerySet[Post]:
    return SelectionForm(parameters, defaults).selection().posts()


class PostList(Endpoint):
    def posts(self, defaults: Selection) -> Response:
        selection = SelectionForm(self.parameters, defaults).selection()
        by_external_id = Q()
        network = self.parameters.get("network", "").lower()
        if id := self.parameters.get("external_id"):
            by_external_id = Q(
                pk__in=list(post_ids_by_key([(network or UNKNOWN_NETWORK, id)]).values())
            )
        elif network:
            selection = replace(selection, network=network)
        for posts in selection.plan().prefixes():
            page = self.paginate_queryset(posts.filter(by_external_id))
            if self.paginator.next:
                break
        cards = cards_for(page, self.request.user)
        return self.get_paginated_response(PostSerializer(cards, many=True).data)


class Posts(PostList):
    parser_classes = [JsonParser, JsonLinesParser, NdjsonParser]

    @operation(
        "list_posts", Role.EDITOR, parameters=ListParameters, responses=PostSerializer(many=True)
    )
    def get(self, request: ApiRequest) -> Response:
        """Every post, last received first. `q` searches them, in the query language."""
        return self.posts(EVERYTHING)

    @operation(
        "send_posts",
        Role.EDITOR,
        parameters=ingest.SendingParameters,
        request={"application/json": ingest.NewPostSerializer(many=True)},
        responses=ingest.ReceiptSerializer,
        examples=[
            OpenApiExample("A post", {"id": "1", "text": "駅前のビルから煙"}, request_only=True)
        ],
    )
    def post(self, request: ApiRequest) -> Response:
        """Store posts for scoring. A bad item loses no other, and a retry stores nothing twice.

        The body may also be JSON Lines, as `application/jsonl`.
        """
        receipt = ingest.store_items(
            items_of(wrapped_items(request.data) or request.data),
            source=self.parameters.get("source") or request.auth.name,
            live=self.parameters["live"],
        )
        return Response(ingest.ReceiptSerializer(receipt).data)


class Ranked(PostList):
    @operation(
        "rank_posts", Role.EDITOR, parameters=ListParameters, responses=PostSerializer(many=True)
    )
    def get(self, request: ApiRequest) -> Response:
        """The desk's own list: unreviewed posts of the last 24 hours, most important first."""
        return self.posts(TO_REVIEW)


class OnePost(Endpoint):
    @operation("read_post", Role.EDITOR, responses=ExplainedPostSerializer)
    def get(self, request: ApiRequest, id: int) -> Response:
        """One post, with its attention weights. A post that its author deleted is gone."""
        [card] = cards_for([get_object_or_404(Post.objects.present(), pk=id)], request.user)
        return Response(ExplainedPostSerializer(card).data)

    @operation("erase_post", Role.TEAM_LEAD, responses={204: None})
    def delete(self, request: ApiRequest, id: int) -> Response:
        """Erase a post for good, as its author's deletion would. Its verdicts stay."""
        erase_by_hand(get_object_or_404(Post.objects.present(), pk=id), request.user)
        return Response(status=204)
