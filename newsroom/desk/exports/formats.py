import json
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from django.utils import timezone

from newsroom.config.tables import TABLE_FORMATS, table_chunks
from newsroom.desk.exports.records import CHUNK_SIZE, Export

FORMATS = ("jsonl", *TABLE_FORMATS)


def export_chunks(export: Export, format: str) -> Iterator[bytes]:
    if format == "jsonl":
        return _json_lines(export)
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


def _time(time: datetime) -> str:
    return timezone.localtime(time).isoformat()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return value
