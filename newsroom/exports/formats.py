"""Writing an export as JSON Lines, GeoJSON or a table."""

import json
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from django.utils import timezone

from newsroom.exports.records import CHUNK_SIZE, Export
from newsroom.formats.tables import TABLE_FORMATS, table_chunks
from newsroom.incidents.records import geojson_feature

FORMATS = ("jsonl", *TABLE_FORMATS)
INCIDENT_FORMATS = (*FORMATS, "geojson")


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
