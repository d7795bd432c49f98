"""The columns and rows of each export."""

import json
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone

from newsroom.desk.pagination import folded_ids
from newsroom.desk.selection import Selection
from newsroom.formats.tables import TABLE_FORMATS, table_chunks
from newsroom.incidents.models import Disaster, Incident
from newsroom.incidents.records import (
    INCIDENT_COLUMNS,
    MUNICIPALITY_COLUMNS,
    geojson_feature,
    incident_record,
    municipality_records,
)
from newsroom.incidents.tally import Standing
from newsroom.posts.choices import damage_tags
from newsroom.posts.models import Annotation, Post

CHUNK_SIZE = 1_000
WITH_COPIES = "copies"  # a parameter beside a list's filters

Record = dict[str, Any]

# Named as an import expects them.
_CONTENT = ("created_at", "author", "author_name", "text", "url", "network")
_DETAILS = ("media", "sensitive", "lat", "lon", "repost_count", "author_created_at")
_CONTEXT = ("reply_to", "author_location", "author_handle")
_ARRIVAL = ("source", "received_at")
_POST_FIELDS = ("external_id", "undated", "deleted_at", *_CONTENT, *_DETAILS, *_ARRIVAL, *_CONTEXT)
_LABEL = ("label", "category", "reason")
_JUDGEMENT = ("score", "lead", "model_verdict", "model_category", "places")
_GRADES = ("importance", "harm", "damage", "subject", "priority")
_VERDICT = ("not_for_us", "ruling", "model_name", "model_score")
FORMATS = ("jsonl", *TABLE_FORMATS)
INCIDENT_FORMATS = (*FORMATS, "geojson")


@dataclass(frozen=True, slots=True)
class Export:
    columns: tuple[str, ...]
    records: Iterator[Record]


def list_export(selection: Selection, filters: QueryDict) -> Export:
    """A row for each card of the list. With `copies=on`, or no filters, one for each post."""
    if filters and filters.get(WITH_COPIES) != "on":
        return _post_export(folded_ids(selection))
    return post_export(selection.posts())


def post_export(posts: QuerySet[Post]) -> Export:
    """In the order of `posts`. `label` is the editors' settled verdict, never the model's."""
    return _post_export(_ids(posts))


def _post_export(post_ids: Iterable[int]) -> Export:
    columns = (
        "id",
        *_CONTENT,
        *_LABEL,
        *_JUDGEMENT,
        *_DETAILS,
        *_ARRIVAL,
        *_GRADES,
        "incident",
        *_CONTEXT,
    )
    return Export(columns, (record for ids in _id_chunks(post_ids) for record in _posts(ids)))


def verdict_export() -> Export:
    """Each editor's standing verdict on each post. Only the settled one carries `label`."""
    who = ("verdict", "editor", "verdict_at")
    columns = (
        "id",
        *_CONTENT,
        *_LABEL,
        *who,
        *_VERDICT,
        "deleted_at",
        *_DETAILS,
        *_ARRIVAL,
        *_CONTEXT,
    )
    chunks = _id_chunks(_ids(Annotation.objects.standing().order_by("id")))
    return Export(columns, (record for ids in chunks for record in _verdicts(ids)))


def incident_export(incidents: QuerySet[Incident]) -> Export:
    """In the order of `incidents`."""
    chunks = _id_chunks(_ids(incidents))
    return Export(INCIDENT_COLUMNS, (record for ids in chunks for record in _incidents(ids)))


def municipality_export(disaster: Disaster | None) -> Export:
    """Of one disaster, or of each, the latest first."""
    disasters = [disaster] if disaster else list(Disaster.objects.listed())
    return Export(MUNICIPALITY_COLUMNS, chain.from_iterable(map(municipality_records, disasters)))


def _ids(rows: QuerySet[Any]) -> Iterator[int]:
    return rows.values_list("id", flat=True).iterator()


def _id_chunks(listed: Iterable[int]) -> Iterator[list[int]]:
    """The list is fixed first, at 8 bytes a row, and its content read only as it is written.

    A slow download then holds no query open, and a post that is deleted meanwhile stays out.
    """
    ids = array("q", listed)
    for start in range(0, len(ids), CHUNK_SIZE):
        yield ids[start : start + CHUNK_SIZE].tolist()


def _posts(ids: list[int]) -> Iterator[Record]:
    judgement = ("score", "lead", "verdict", "category", "places", *_GRADES)
    rows = Post.objects.present().filter(id__in=ids).values("id", *_POST_FIELDS, *judgement)
    posts = {row["id"]: row for row in rows}
    settled = Annotation.objects.settled().filter(post__in=ids)
    labels = {row[0]: row[1:] for row in settled.values_list("post", "verdict", *_LABEL[1:])}
    listed = Incident.objects.listed().filter(
        reports__post__in=ids, reports__standing__in=set(Standing) - {Standing.WITHDRAWN}
    )
    incidents = dict(listed.values_list("reports__post", "id"))
    for post in filter(None, map(posts.get, ids)):
        yield _content(post) | {
            **dict(zip(_LABEL, labels.get(post["id"], ("", "", "")), strict=True)),
            "lead": None if post["score"] is None else post["lead"],
            "model_verdict": post["verdict"],
            "model_category": post["category"],
            "places": "、".join(dict.fromkeys(place["name"] for place in post["places"])),
            **{name: post[name] or None for name in ("importance", "harm", "subject")},
            "damage": damage_tags(post["damage"]),
            "incident": incidents.get(post["id"]),
        }


def _verdicts(ids: list[int]) -> Iterator[Record]:
    chosen = Annotation.objects.filter(id__in=ids)
    settled = set(chosen.settled().values_list("id", flat=True))
    verdicts = list(chosen.select_related("editor").order_by("id"))
    rows = Post.objects.filter(id__in=chosen.values("post")).values("id", *_POST_FIELDS)
    posts = {row["id"]: _content(row) for row in rows}
    for verdict in verdicts:
        post = posts[verdict.post_id]
        yield post | {
            **{name: getattr(verdict, name) for name in ("verdict", *_LABEL[1:], *_VERDICT)},
            "label": verdict.verdict if verdict.pk in settled and not post["deleted_at"] else "",
            "editor": verdict.editor.username,
            "verdict_at": verdict.created_at,
        }


def _incidents(ids: list[int]) -> Iterator[Record]:
    found = Incident.objects.select_related("best_post", "assignee").defer("profile").in_bulk(ids)
    return (incident_record(found[id]) for id in ids if id in found)


def _content(post: Record) -> Record:
    record = post | {"id": post["external_id"]}
    if post["undated"]:
        record["created_at"] = None
    if post["deleted_at"]:
        record["id"] = f"deleted-{post['id']}"  # on most networks its own names the author
        record |= {"text": "", "media": [], "url": "", "author": "", "author_name": ""}
    return record


def export_chunks(export: Export, format: str) -> Iterator[bytes]:
    if format == "jsonl":
        return _json_lines(export)
    if format == "geojson":
        return _feature_collection(export)
    rows = ([_cell(record[name]) for name in export.columns] for record in export.records)
    return table_chunks(format, export.columns, rows)


def _json_lines(export: Export) -> Iterator[bytes]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_time)
    lines = (
        encoder.encode({name: record[name] for name in export.columns}) + "\n"
        for record in export.records
    )
    while chunk := "".join(islice(lines, CHUNK_SIZE)):
        # JSON allows these three bare, but some readers break lines at them.
        for separator in "\x85\u2028\u2029":
            chunk = chunk.replace(separator, f"\\u{ord(separator):04x}")
        yield chunk.encode()


def _feature_collection(export: Export) -> Iterator[bytes]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_time)
    yield b'{"type": "FeatureCollection", "features": ['
    for number, record in enumerate(export.records):
        feature = geojson_feature({name: record[name] for name in export.columns})
        yield f"{',' if number else ''}\n{encoder.encode(feature)}".encode()
    yield b"\n]}\n"


def _time(time: datetime) -> str:
    return timezone.localtime(time).isoformat()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return value
