"""The posts in a JSON value, whoever made it. Files and the API both read through here."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from newsroom.formats.budget import spend
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.posts.links import X
from newsroom.sources.files.entries import (
    Entry,
    ReadOptions,
    Rejected,
    RowLocation,
    RowNote,
    entry_for,
)
from newsroom.sources.files.fields import KNOWN_NAMES, MAX_NAME_LENGTH, normalise_name, recognised
from newsroom.sources.files.other_shapes import Shape, read_other_shape, read_own_shape
from newsroom.sources.networks import iter_record, recognise, x_posts
from newsroom.sources.records import is_own_record

# Keys under which programs wrap their posts.
WRAPPERS = ["posts", "tweets", "statuses", "notes", "results", "items", "data", "feed", "records"]
WRAPPERS += ["orderedItems"]
MAX_NESTING = 3  # of the keys that are read, as in `record.reply.parent.uri`
# Another name for one of these shows that another program made the record.
_TELLING_KEYS = ("text", "id", "created_at", "author", "url", "repost_count")


def read_value(where: RowLocation, value: Any, options: ReadOptions) -> Iterator[Entry]:
    """The posts of a value that holds several are numbered as its items."""
    if is_own_record(value):
        spend()
        yield from read_fields(where, value, options)
        return
    rest = _entries(where, value, options)  # a wrapper may hold millions
    first = list(islice(rest, 2))
    if len(first) < 2 or (isinstance(first[0], RowNote) and wrapped_items(value) is None):
        yield from first
        return
    item = 1
    for entry in chain(first, rest):
        yield replace(entry, where=replace(where, item=item))
        item += not isinstance(entry, RowNote)  # a note precedes its post


def wrapped_items(value: Any) -> list[Any] | None:
    if isinstance(value, dict) and (rows := _frame_rows(value)):
        return rows
    if isinstance(value, dict) and "text" not in value:
        items = next((value[key] for key in WRAPPERS if isinstance(value.get(key), list)), None)
        return None if items is None or "text" in _names(_flattened(value)) else items
    return value if isinstance(value, list) else None


def read_fields(where: RowLocation, record: Any, options: ReadOptions) -> list[Entry]:
    """By the names of its keys, as a row is read by those of its columns."""
    try:
        if not isinstance(record, dict) or is_own_record(record):
            return list(read_own_shape(where, record, options))
        flat = _flattened(record)
        names = _names(flat)
        is_own = all(names.get(key, key) == key for key in _TELLING_KEYS)
        if "text" not in names or (is_own and names.keys().isdisjoint({"clock", "unix_time"})):
            own = {key: _own_value(key, name, flat[name]) for key, name in names.items()}
            return list(read_own_shape(where, own, options))
        own_ids = (names.get("id"), names["text"]) == ("id", "text")
        fields = {key: _as_cell(flat[name]) for key, name in names.items()}
        shape = Shape.of(names, options.zone, own_ids)
        return list(read_other_shape(where, fields, shape, options))
    except InvalidPost as error:
        return [Rejected(where, str(error))]


def _entries(where: RowLocation, value: Any, options: ReadOptions) -> Iterator[Entry]:
    spend()
    if isinstance(value, dict) and value.keys() >= {"source_platform", "data"}:  # Zeeschuimer
        yield from _entries(where, value["data"], options)
    elif service := recognise(value):
        for found in iter_record(service, value):
            if isinstance(found, IncomingPost) and found.network == X:
                found = x_posts.typed_repost(found) or found
            yield entry_for(where, found)
    elif (items := wrapped_items(value)) is not None:
        for item in items:
            yield from _entries(where, item, options)
    else:
        yield from read_fields(where, value, options)


def _frame_rows(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table as pandas saves one: by column, by row number, or split."""
    match value:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [
                dict(zip(map(str, names), row, strict=False)) for row in rows if type(row) is list
            ]
    if not (value and all(isinstance(each, dict) for each in value.values())):
        return []
    if all(map(str.isdecimal, value)):
        return list(value.values())
    by_number: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, column in value.items():
        for number, cell in column.items():
            by_number[number][name] = cell
    return list(by_number.values()) if all(map(str.isdecimal, by_number)) else []


def _flattened(record: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """The members whose names we know, those of inner objects as `author.name`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key[:MAX_NAME_LENGTH]}"
        if isinstance(value, dict):
            if depth < MAX_NESTING:
                flat |= _flattened(value, f"{name}.", depth + 1)
        elif value == "" and key != "text" and record.get("text"):
            continue  # such as an unused `full_text`
        elif value is not None and normalise_name(name) in KNOWN_NAMES:
            flat[name] = value
    return flat


def _names(flat: dict[str, Any]) -> dict[str, str]:
    """By field."""
    return _names_by_field(tuple(islice(flat, len(KNOWN_NAMES))))


@lru_cache(maxsize=64)
def _names_by_field(names: tuple[str, ...]) -> dict[str, str]:
    found = {key: names[index] for key, index in recognised(names)}
    if found.get("text") == "message" and found.keys().isdisjoint({"author", "created_at"}):
        del found["text"]  # a service's error
    if "id" in names and found.get("text") == "text":
        found["id"] = "id"
    return found


def _own_value(key: str, name: str, value: Any) -> Any:
    """Only a value under Hinomi's own name for it can cost the post."""
    return value if name == key else _as_cell(value)


def _as_cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
