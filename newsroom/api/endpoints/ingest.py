"""Storing a list of posts. No serializer reads them, as it would cost more than storing them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from rest_framework import serializers

from newsroom.api.inputs import Parameters
from newsroom.incidents.post_facts import STILL_LIVE
from newsroom.posts import incoming
from newsroom.posts.events import embedded_post
from newsroom.sources.files.entries import Entry, ReadEvent, ReadOptions, Rejected, RowLocation
from newsroom.sources.files.json_records import read_fields, read_value
from newsroom.sources.importing import OUTCOMES, RowOutcome, batches, import_batch
from newsroom.sources.networks import recognise
from newsroom.sources.networks.x_posts import time_in
from newsroom.sources.records import is_own_record

_OPTIONS = ReadOptions()


class MediaSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["image", "video"])
    url = serializers.CharField()
    preview_url = serializers.CharField(required=False, allow_blank=True)


class NewPostSerializer(serializers.Serializer):
    """A line of Hinomi's JSON Lines. What else a JSON file may hold is read too."""

    text = serializers.CharField(max_length=incoming.MAX_TEXT_LENGTH)
    id = serializers.CharField(
        required=False,
        max_length=incoming.MAX_ID_LENGTH,
        help_text="Unique in its network. Without one, it is made from its link or its content",
    )
    network = serializers.CharField(
        default=incoming.UNKNOWN_NETWORK, max_length=incoming.MAX_NETWORK_LENGTH
    )
    created_at = serializers.DateTimeField(required=False)
    author = serializers.CharField(required=False, max_length=incoming.MAX_NAME_LENGTH)
    author_name = serializers.CharField(required=False, max_length=incoming.MAX_NAME_LENGTH)
    author_created_at = serializers.DateTimeField(required=False)
    author_location = serializers.CharField(required=False, help_text="As their profile states it")
    url = serializers.CharField(required=False, max_length=incoming.MAX_URL_LENGTH)
    reply_to = serializers.CharField(
        required=False, help_text="The id, in the same network, of the post replied to or quoted"
    )
    media = MediaSerializer(many=True, required=False)
    sensitive = serializers.BooleanField(required=False)
    lat = serializers.FloatField(required=False)
    lon = serializers.FloatField(required=False)
    repost_count = serializers.IntegerField(required=False)


class SendingParameters(Parameters):
    source = serializers.CharField(
        required=False,
        max_length=incoming.MAX_NAME_LENGTH,
        help_text="What the desk shows as their source. By default, the token's name",
    )
    live = serializers.BooleanField(
        default=True,
        help_text="False for an archive, which alerts nobody. An old post is never live",
    )


class RemarkSerializer(serializers.Serializer):
    index = serializers.IntegerField(source="where.number", help_text="In the list, from 0")
    finding = serializers.ChoiceField(RowOutcome.values)
    cause = serializers.CharField()


class ReceiptSerializer(serializers.Serializer):
    read = serializers.IntegerField()
    stored = serializers.IntegerField()
    duplicate = serializers.IntegerField()
    rejected = serializers.IntegerField()
    remarks = RemarkSerializer(many=True, help_text="On each item that was not stored")


def store_items(items: Sequence[Any], *, source: str, live: bool) -> dict[str, Any]:
    """For `ReceiptSerializer`. Raises `ValidationError` if no item is a post."""
    entries = [
        each for index, item in enumerate(items) for each in _entries(RowLocation(index), item)
    ]
    errors = {str(each.where.number): each.cause for each in entries if isinstance(each, Rejected)}
    if entries and len(errors) == len(entries):
        raise ValidationError(errors)

    live_since = timezone.now() - STILL_LIVE
    lanes: dict[bool, list[Entry]] = {True: [], False: []}
    for entry in entries:
        post = embedded_post(entry.event) if isinstance(entry, ReadEvent) else None
        dated = post.created_at if post else None
        lanes[live and (not dated or dated > live_since)].append(entry)

    counts: Counter[str] = Counter()
    remarks = []
    for is_live, lane in lanes.items():
        for batch in batches(lane):
            imported = import_batch(batch, source, live=is_live)
            counts += imported.counts
            remarks += imported.remarks
    remarks.sort(key=lambda remark: remark.where.number)
    outcomes = {name: counts[name] for name in OUTCOMES}
    return {"read": sum(outcomes.values()), **outcomes, "remarks": remarks}


def _entries(where: RowLocation, item: Any) -> list[Entry]:
    """As in a file, except that a short id is always the sender's own."""
    if isinstance(item, Rejected):
        return [Rejected(where, item.cause)]
    if is_own_record(item):
        return read_fields(where, item, _OPTIONS)
    is_own = not isinstance(item, dict) or (
        str(recognise(item)).startswith("X v")
        and "text" in item
        and not time_in(str(item.get("id_str", item.get("id"))))
    )
    return list((read_fields if is_own else read_value)(where, item, _OPTIONS))
