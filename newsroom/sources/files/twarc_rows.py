"""A row of twarc-csv, put back into the flattened X record that it was made from."""

import json
from typing import Any

from newsroom.formats.messages import Translatable as _
from newsroom.posts.incoming import InvalidPost
from newsroom.sources.files.table_ids import is_rounded, unwrap_id
from newsroom.sources.networks.x_posts import time_in

_AUTHOR = ("username", "name", "created_at", "location")
_RETWEETED = "referenced_tweets.retweeted.id"


def is_twarc(names: list[str]) -> bool:
    return {"id", "text", _RETWEETED} <= set(names)


def twarc_text(cell: str) -> str:
    return cell.replace("\\n", "\n")


def twarc_record(row: dict[str, str]) -> dict[str, Any] | None:
    """None if a spreadsheet has since rounded its ids."""
    id, original_id = unwrap_id(row["id"]), unwrap_id(row[_RETWEETED])
    if not id or is_rounded(id) or is_rounded(original_id):
        return None
    reposts = row.get("public_metrics.retweet_count", "")
    content = {
        "text": twarc_text(row["text"]),
        "possibly_sensitive": row.get("possibly_sensitive", "").lower() == "true",
        "public_metrics": {"retweet_count": int(reposts[:10]) if reposts.isdecimal() else 0},
        "attachments": {"media": _list(row, "attachments.media")},
    }
    if original_id:  # the row has the original's content, but the repost's author and time
        original = content | {
            "type": "retweeted",
            "id": original_id,
            "created_at": (time := time_in(original_id)) and time.isoformat(),
            "author": {"username": row.get("retweeted_username")},
        }
        return {"id": id, "text": "", "referenced_tweets": [original]}
    return content | {
        "id": id,
        "created_at": row.get("created_at"),
        "author": {key: row.get(f"author.{key}") for key in _AUTHOR}
        | {"protected": row.get("author.protected", "").lower() == "true"},
        "referenced_tweets": [
            {"type": kind, "id": other}
            for kind in ("replied_to", "quoted")
            if (other := unwrap_id(row.get(f"referenced_tweets.{kind}.id", "")))
        ],
        "geo": {"coordinates": {"coordinates": _list(row, "geo.coordinates.coordinates")}},
        "edit_history_tweet_ids": _list(row, "edit_history_tweet_ids"),
    }


def _list(row: dict[str, str], name: str) -> Any:
    try:
        return json.loads(row.get(name) or "[]")
    except (ValueError, RecursionError):
        raise InvalidPost(_('"{name}" is not a JSON list').format(name=name)) from None
