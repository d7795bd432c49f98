"""Mastodon: a status, or a frame of the streaming API."""

import json
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from newsroom.formats.messages import Translatable as _
from newsroom.posts.events import Deletion, Edit, Repost
from newsroom.posts.incoming import MAX_TEXT_LENGTH, IncomingPost, InvalidPost, Media
from newsroom.sources.networks.record import NotPublic, Reading, Record, check_length

NETWORK = "mastodon"

_MAX_HTML_LENGTH = 10 * MAX_TEXT_LENGTH
_BLOCKS = {"p", "div", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6"}
_SKIPPED_TAGS = {"rt", "rp", "script", "style"}
# Other servers add kinds of their own, such as "limited" and "list", nearly all of them closed.
_PUBLIC = {"", "public", "unlisted", "public_unlisted"}
_LOCATION_FIELDS = {"location", "場所", "居住地", "所在地", "現在地", "生息地", "住まい", "地域"}
_SHORTCODE = re.compile(r":(\w+):", re.ASCII)


def recognises(record: dict[str, Any]) -> bool:
    return record.keys() >= {"event", "payload"} or record.keys() >= {"uri", "content", "account"}


def read(record: Record, server: str) -> Iterator[Reading]:
    """A server-sent event is read as `{"event": name, "payload": data}`, its WebSocket form."""
    event = record.text("event")
    if not event:
        yield _event(record, server)
    elif event == "delete":
        yield Deletion(NETWORK, _alias(server, record.id("payload")))
    elif event in ("update", "status.update"):
        yield _event(status_in(record), server)


def status_in(frame: Record) -> Record:
    payload = frame.members.get("payload")
    try:
        return Record(json.loads(payload) if isinstance(payload, str) else payload)
    except (ValueError, RecursionError):
        raise InvalidPost(_('"payload" is not a whole status')) from None


def _alias(server: str, id: str) -> str:
    """A deletion names a status only by the id that it has on the sending server."""
    return f"{server}/{id}"


def _event(status: Record, server: str) -> IncomingPost | Edit | Repost:
    if original := status.child("reblog"):
        return Repost(NETWORK, status.id("uri"), original.id("uri"), _version(original, server))
    return _version(status, server)


def _version(status: Record, server: str) -> IncomingPost | Edit:
    if status.text("visibility") not in _PUBLIC:
        raise NotPublic
    account, warning = status.child("account"), status.text("spoiler_text")
    text = f"{warning}\n\n{plain_text(status.text('content'))}"
    handle = account.text("acct", "username")
    post = IncomingPost(
        text=_without_emojis(text, status),
        id=status.id("uri"),
        network=NETWORK,
        created_at=status.time("created_at"),
        author=f"{handle}@{server}" if server and "@" not in handle else handle,
        author_name=_without_emojis(account.text("display_name"), account),
        author_created_at=account.time("created_at"),
        author_location=_location(account),
        url=status.text("url", "uri"),
        reply_to=_reply_to(status, server),
        media=tuple(
            Media("image" if kind == "image" else "video", url, item.text("preview_url"))
            for item in status.children("media_attachments")
            if (kind := item.text("type")) in ("image", "video", "gifv")
            and (url := item.text("url", "remote_url"))
        ),
        sensitive=status.flag("sensitive") or bool(warning),
        repost_count=status.count("reblogs_count"),
        language=status.text("language"),
        aliases=(_alias(server, status.id("id")),),
    )
    return Edit(post, edited_at) if (edited_at := status.time("edited_at")) else post


def _reply_to(status: Record, server: str) -> str:
    if status.has("in_reply_to_id"):
        return _alias(server, status.id("in_reply_to_id"))
    quote = status.child("quote")  # on Fedibird and Akkoma, the status itself
    if quote.has("quoted_status_id"):
        return _alias(server, quote.id("quoted_status_id"))
    return (quote.child("quoted_status") or quote).text("uri")


def _location(account: Record) -> str:
    """Mastodon has no such member, so people name one of their profile's own fields for it."""
    for field in account.children("fields"):
        if field.text("name").strip().lower() in _LOCATION_FIELDS:
            return plain_text(field.text("value"))
    return account.text("location")  # Fedibird's


def _without_emojis(text: str, owner: Record) -> str:
    custom = {emoji.text("shortcode") for emoji in owner.children("emojis")}
    return _SHORTCODE.sub(lambda code: "" if code[1] in custom else code[0], text).strip()


def plain_text(html: str) -> str:
    check_length("content", html, _MAX_HTML_LENGTH)
    parser = _TextExtractor()
    try:
        # A last tag flushes the text. `close` would too, but takes quadratic time over markup
        # that is never closed, which a browser drops as well.
        parser.feed(f"{html}<br>")
    except AssertionError:  # how `html.parser` refuses an unknown <![section
        raise InvalidPost(_('"content" is not HTML')) from None
    return re.sub(r"\n{3,}", "\n\n", "".join(parser.pieces)).strip()


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__(convert_charrefs=True)
        self.pieces: list[str] = []
        self._reading = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._reading = tag not in _SKIPPED_TAGS
        self.pieces.append("\n\n" if tag in _BLOCKS else "\n" if tag in ("br", "li") else "")

    def handle_endtag(self, tag: str) -> None:
        self._reading = True
        self.pieces.append("\n\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        self.pieces.append(data if self._reading else "")
