"""A row of twarc-csv, put back into the flattened X record that it was made from."""

import json
from datetime import UTC, datetime
from typing import Any

from django.utils.translation import gettext as _

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.files.table_ids import is_rounded, unwrap_id

_RETWEETED = "referenced_tweets.retweeted.id"
_FIRST_SNOWFLAKE_MS = 1_288_834_974_657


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
            "created_at": _time_in(original_id),
            "author": {"username": row.get("retweeted_username")},
        }
        return {"id": id, "text": "", "referenced_tweets": [original]}
    return content | {
        "id": id,
        "created_at": row.get("created_at"),
        "author": {key: row.get(f"author.{key}") for key in ("username", "name", "created_at")},
        "geo": {"coordinates": {"coordinates": _list(row, "geo.coordinates.coordinates")}},
        "edit_history_tweet_ids": _list(row, "edit_history_tweet_ids"),
    }


def _list(row: dict[str, str], name: str) -> Any:
    try:
        return json.loads(row.get(name) or "[]")
    except (ValueError, RecursionError):
        raise InvalidPost(_('"{name}" is not a JSON list').format(name=name)) from None


def _time_in(id: str) -> str | None:
    """Since late 2010, an id on X begins with its time."""
    if not (id.isdecimal() and 15 <= len(id) <= 20):
        return None
    return datetime.fromtimestamp(((int(id) >> 22) + _FIRST_SNOWFLAKE_MS) / 1000, UTC).isoformat()
