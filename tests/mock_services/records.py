"""Invented posts in each service's shape."""

from datetime import UTC, datetime

FIRE = "駅前のビルから黒い煙が出てる"
DID = "did:plc:witness"


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def x_post(id, text=FIRE, **members):
    return {
        "id": str(id),
        "text": text,
        "author_id": "7",
        "created_at": now(),
        "edit_history_tweet_ids": [str(id)],
    } | members


def x_reply(data, **includes):
    author = {"id": "7", "username": "witness", "location": "埼玉県"}
    return {"data": data, "includes": {"users": [author]} | includes}


def commit(key, text=FIRE, operation="create", collection="app.bsky.feed.post", **record):
    body = {"operation": operation, "collection": collection, "rkey": str(key)}
    if operation != "delete":
        body["record"] = {"text": text, "createdAt": now()} | record
    time_us = int(datetime.now(UTC).timestamp() * 1e6)
    return {"did": DID, "time_us": time_us, "kind": "commit", "commit": body}


def as_version_2(event, seq):
    payload = {"did": event["did"], "seq": seq, "time": now()} | event["commit"]
    return {"$type": "message", "payload": payload}


def status(id, content=FIRE, **members):
    return {
        "id": str(id),
        "uri": f"https://town.example/users/witness/statuses/{id}",
        "content": f"<p>{content}</p>",
        "created_at": now(),
        "visibility": "public",
        "account": {"acct": "witness"},
    } | members


def note(id, text=FIRE, **members):
    return {
        "id": str(id),
        "text": text,
        "createdAt": now(),
        "visibility": "public",
        "user": {"username": "witness", "host": None},
    } | members
