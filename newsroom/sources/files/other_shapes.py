"""A post from a row or a JSON object as an office or another program made it.

The fields are put into Hinomi's own shape, and what a link or an X id tells is added.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from newsroom.formats.messages import Translatable as _
from newsroom.formats.times import read_day, read_time
from newsroom.posts.events import Repost
from newsroom.posts.incoming import UNKNOWN_NETWORK, IncomingPost, has_content_id
from newsroom.posts.links import BLUESKY, MASTODON, MISSKEY, PostLink, X, read_link
from newsroom.sources.files.entries import Entry, ReadEvent, ReadOptions, RowLocation, RowNote
from newsroom.sources.files.fields import normalise_name, zone_in_name
from newsroom.sources.files.table_ids import is_rounded, unwrap_id
from newsroom.sources.networks import mastodon, x_posts
from newsroom.sources.records import is_erased, is_exported, post_from_record

_X_NAME = re.compile("tweet|ツイート|screenname")
_X_ID_NAMES = {"tweetid", "ツイートid"}
_LONG_ID = re.compile(r"\d{15,}")  # no office counts that far
_SERVICES = (X, BLUESKY, MASTODON, MISSKEY)
_ROW_NUMBER = re.compile(r"\d{1,7}")
_OLD_X_ID = re.compile(r"\d{8,}")
_HANDLE = re.compile(r"@?(?!\d+$)[\w.:-]+(?:@[\w.:-]+)?", re.ASCII)
_WORDLIKE = re.compile(r"(?![a-z]{1,4}_?\d+$)[a-z_]+\d{0,4}", re.IGNORECASE)  # unlike A001
_NAME_AND_HANDLE = re.compile(r"(.+?)(?:\s*[(（]|\s)[@＠]([\w.@-]+)[)）]?", re.DOTALL)
_HTML = re.compile(r"<p[ >].*</p>\s*", re.DOTALL)
_UNIX_TIME = re.compile(r"\d{10}(?:\d{3}){0,2}(?:\.\d+)?")
_ZONE_STEP = timedelta(minutes=30)
_NEAR = timedelta(days=2)  # a date without a time, in any zone


@dataclass(frozen=True, slots=True)
class Shape:
    """What the names of a table's columns, or an object's keys, say of its values."""

    zone: tzinfo | None
    from_x: bool
    x_ids: bool
    own_ids: bool  # unique, as a program's are; a sheet's may restart each day
    own_network: bool  # under Hinomi's own name, so that ids are meant to be unique in it

    @classmethod
    def of(cls, names: Mapping[str, str], zone: tzinfo | None, own_ids: bool = False) -> "Shape":
        """`names` are by field."""
        plain = {key: normalise_name(name) for key, name in names.items()}
        stated = zone_in_name(names.get("created_at", "")) or zone_in_name(names.get("clock", ""))
        # X's own export of analytics.
        in_utc = plain.get("url") == "ツイートの固定リンク" and plain.get("created_at") == "時間"
        return cls(
            zone or (ZoneInfo(stated) if stated else UTC if in_utc else None),
            from_x=any(map(_X_NAME.search, plain.values())),
            x_ids=plain.get("id") in _X_ID_NAMES,
            own_ids=own_ids,
            own_network=names.get("network") == "network",
        )


def read_own_shape(where: RowLocation, record: Any, options: ReadOptions) -> Iterator[Entry]:
    """Raises `InvalidPost`."""
    if is_erased(record):
        return
    post = post_from_record(
        record, labels=options.labels, keep_blank=options.keep_blank, zone=options.zone
    )
    exported = is_exported(record)
    if not exported and has_content_id(post) and (link := read_link(post.url)):
        post = _with_identity(post, link)
    # Each desk numbers its own posts, so another desk's export may reuse an id.
    yield ReadEvent(where, post, exported and post.network == UNKNOWN_NETWORK)


def read_other_shape(
    where: RowLocation, fields: dict[str, str], shape: Shape, options: ReadOptions
) -> Iterator[Entry]:
    """Raises `InvalidPost`."""
    if is_erased(fields):
        return
    id, url = unwrap_id(fields.get("id", "")), fields.get("url", "").strip()
    if _is_handle(id, fields, shape):
        fields, id = fields | {"account": id}, ""
    time, doubt = _time(fields, shape.zone)
    network = fields.get("network", "").strip().lower() or UNKNOWN_NETWORK
    network = X if network == "twitter" else network
    linked = read_link(url) or read_link(id)
    link = linked or _x_link(id, time, shape, network)
    from_x = link.network == X if link else shape.from_x or network == X
    if network in _SERVICES and not shape.own_network and _ROW_NUMBER.fullmatch(id):
        network = UNKNOWN_NETWORK
    record: dict[str, Any] = {
        **fields,
        **_author(fields, link),
        "id": "" if is_rounded(id) else id,
        "network": network,
        "text": _plain(fields["text"], from_x),
        "created_at": time,
        "url": _page(url, linked),
        "reply_to": _post_id(fields.get("reply_to", "")) or _post_id(fields.get("quote_of", "")),
    }
    post = post_from_record(
        record, labels=options.labels, keep_blank=options.keep_blank, zone=shape.zone
    )
    # Beside a time that it does not hold, a long number may be an account's or a receipt's.
    is_firm = bool(record["id"]) and (
        shape.own_ids or network != UNKNOWN_NETWORK or bool(not time and _LONG_ID.fullmatch(id))
    )
    if link and (not (is_firm and shape.own_ids) or link.id.endswith(id)):
        post, is_firm = _with_identity(post, link), True
    elif from_x and _LONG_ID.fullmatch(id):  # rounded, which leaves its time
        post = replace(post, created_at=_corrected(time, x_posts.time_in(id)))
    if doubt and post.created_at == time:
        yield RowNote(where, doubt)
    rounded = float(id) if id and not is_firm and is_rounded(id) else 0
    yield ReadEvent(where, _as_repost(post, fields, shape) or post, not is_firm, rounded)


def _is_handle(id: str, fields: dict[str, str], shape: Shape) -> bool:
    """People call a handle an ID, and put it beside the display name."""
    if shape.own_ids:
        return False
    name = (fields.get("author") or fields.get("author_name", "")).strip()
    has_only_name = bool(name) and not _HANDLE.fullmatch(name) and not fields.get("account")
    return id.startswith(("@", "＠")) or (has_only_name and bool(_WORDLIKE.fullmatch(id)))


def _time(fields: dict[str, str], zone: tzinfo | None) -> tuple[datetime | None, str]:
    """With a note if it is not all that was written."""
    written = fields.get("created_at", "").strip()
    if clock := fields.get("clock", "").strip():
        written = _joined(written, clock)
    unix = fields.get("unix_time", "").strip()
    made = read_time(unix) if _UNIX_TIME.fullmatch(unix) else None
    if (time := _corrected(read_time(written, zone), made)) or not written:
        return time, ""
    if day := read_day(written):
        message = _("the time of day in “{time}” is unclear, so the post has only its date")
        return read_time(day.isoformat(), zone), message.format(time=written[:60])
    message = _("“{time}” is no time or could be two, so the post has none; write 2026-03-01 21:30")
    return None, message.format(time=written[:60])


def _joined(date: str, clock: str) -> str:
    """The date's own time of day counts, unless it is the midnight that spreadsheets add."""
    if (day := read_day(clock)) and day.year > 1904 and not re.fullmatch(r"\d{5}", clock):
        return clock
    if not (time := read_time(date, UTC)):
        return f"{date} {clock}".strip()
    if time.time() != datetime.min.time():
        return date
    if digits := re.fullmatch(r"(\d\d?)(\d\d)(\d\d)?", clock):
        clock = ":".join(digits.groups("00"))
    elif re.fullmatch(r"[01]\.\d+", clock):  # of a day, as Excel holds a time
        clock = "{}:{:02}".format(*divmod(round(float(clock) * 86_400) // 60, 60))
    return f"{time.date()} {re.sub(r'^1899[-/]12[-/]3. ', '', clock)}"


def _x_link(id: str, time: datetime | None, shape: Shape, network: str) -> PostLink | None:
    """If the id is one of X's, as its name or the time in it shows."""
    if network not in (UNKNOWN_NETWORK, X) or is_rounded(id) or not _OLD_X_ID.fullmatch(id):
        return None
    made = x_posts.time_in(id)
    fits = made and (abs(made - time) < _NEAR if time else shape.from_x)
    return PostLink(X, id) if fits or shape.x_ids or network == X else None


def _with_identity(post: IncomingPost, link: PostLink) -> IncomingPost:
    post = replace(post, network=link.network, id=link.id, author=post.author or link.author)
    if link.network == BLUESKY and link.author.startswith("did:") and post.author != link.author:
        return replace(post, author=link.author, author_handle=post.author_handle or post.author)
    if link.network == X:
        time = _corrected(post.created_at, x_posts.time_in(link.id))
        handle = post.author if _HANDLE.fullmatch(post.author) else ""
        return replace(post, created_at=time, url=post.url or x_posts.page(handle, link.id))
    if link.alias and post.reply_to.isdecimal():
        return replace(post, reply_to=f"{link.alias.partition('/')[0]}/{post.reply_to}")
    return post


def _corrected(written: datetime | None, made: datetime | None) -> datetime | None:
    """`made`, from an X id or a Unix time, wins if what is written is a date or in another zone."""
    if not made:
        return written
    made = made.replace(microsecond=0)
    if not written:
        return made
    if abs(made - written) >= _NEAR:
        return written
    shift = round((made - written) / _ZONE_STEP) * _ZONE_STEP
    if abs(made - written - shift) <= timedelta(minutes=1):
        return written + shift
    return made if (written.minute, written.second) == (0, 0) else written


def _author(fields: dict[str, str], link: PostLink | None) -> dict[str, str]:
    """Sheets call both the handle and the display name ユーザー名, so the values decide."""
    author, account, name, handle = (
        fields.get(key, "").strip().replace("＠", "@")
        for key in ("author", "account", "author_name", "author_handle")
    )
    if both := _NAME_AND_HANDLE.fullmatch(author[:400]):
        name, author = name or both[1], f"@{both[2]}"
    candidates = [each for each in (account, author, name) if each.startswith("@")]
    candidates += [account, author, handle, link.author if link else ""]
    best = next(filter(_HANDLE.fullmatch, candidates), author or account)
    if author and author != best and name in ("", best):
        name = author
    is_id = best.startswith("did:")
    return {"author": best, "author_name": name, "author_handle": handle if is_id else ""}


def _plain(text: str, from_x: bool) -> str:
    if text.startswith("<p") and _HTML.fullmatch(text):
        return mastodon.plain_text(text)
    return x_posts.plain_text(text) if from_x else text


def _page(url: str, link: PostLink | None) -> str:
    if not (link and url) or url.lower().startswith("http"):
        return url
    if link.network == BLUESKY:
        return f"https://bsky.app/profile/{link.author}/post/{link.id.rpartition('/')[2]}"
    return f"https://{url}"


def _post_id(cell: str) -> str:
    """From an id or a link. Some programs list the accounts that are answered instead."""
    if not (id := unwrap_id(cell)):
        return ""
    if link := read_link(id):
        return link.alias or link.id
    return "" if is_rounded(id) or id in ("0", "-1") or id.startswith(("@", "[", "{")) else id


def _as_repost(post: IncomingPost, fields: dict[str, str], shape: Shape) -> Repost | None:
    repost = x_posts.typed_repost(post)
    id = _post_id(fields.get("repost_of", ""))
    if repost and not id:
        id = _post_id(fields.get("repost_or_quote_of", ""))
    if not _OLD_X_ID.fullmatch(id):
        return repost
    original = repost.original if repost else None
    if not isinstance(original, IncomingPost):  # the row has the original's text
        author = fields.get("repost_author", "").removeprefix("@")
        original = x_posts.original_of(post, author, post.text)
    time = read_time(fields.get("original_created_at", ""), shape.zone)
    time = _corrected(time, x_posts.time_in(id)) or post.created_at
    original = replace(original, id=id, created_at=time, url=x_posts.page(original.author, id))
    return Repost(X, post.id, id, original)
