"""The items of an RSS or Atom feed, as posts."""

import codecs
import hashlib
import io
import re
from typing import Any
from urllib.parse import urljoin

import feedparser

from newsroom.formats.times import read_time
from newsroom.posts.incoming import MAX_URL_LENGTH, IncomingPost
from newsroom.sources.networks.mastodon import plain_text

MAX_BYTES = 2 * 2**20
MAX_ITEMS = 200
MAX_TAGS = 40_000  # about a second's work
MAX_SUMMARY_LENGTH = 300  # an article's first lines say what and where

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w-]+)""")
_LAST_TAG = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


class UnreadableFeed(ValueError):
    """The message names the cause."""


class NotAFeed(UnreadableFeed):
    pass


def read_items(body: bytes, charset: str, url: str, network: str, name: str) -> list[IncomingPost]:
    """Forgives what feeds commonly get wrong, such as a bare &, but not a feed that is cut off."""
    xml = _decode(body, charset)
    if "<!ENTITY" in xml.upper():
        raise UnreadableFeed("<!ENTITY>")  # they can expand without limit
    if xml.count("<") > MAX_TAGS:
        raise UnreadableFeed(f"> {MAX_TAGS:,} tags")
    try:
        feed = feedparser.parse(
            io.BytesIO(xml.encode(errors="replace")),  # given bytes, it would look for such a file
            response_headers={"content-type": "application/xml; charset=utf-8"},
            resolve_relative_uris=False,
            sanitize_html=False,  # only the text is kept
        )
    except Exception as error:  # on bad markup its lenient parser raises errors of many types
        raise UnreadableFeed(type(error).__name__) from None
    if not feed.get("version"):
        raise NotAFeed
    if feed.bozo and not _LAST_TAG.search(xml):
        raise UnreadableFeed(str(feed.bozo_exception))
    items = [_item(entry, url, network, name) for entry in feed.entries]
    items.sort(key=lambda item: -item.created_at.timestamp() if item.created_at else 0)
    return [item for item in items if item.text][:MAX_ITEMS]


def _decode(body: bytes, charset: str) -> str:
    """Here and not in feedparser, so that no encoding can hide an entity from the check."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", errors="replace")
    declared = _DECLARED_ENCODING.match(body)
    name = (declared[1].decode() if declared else charset).lower() or "utf-8"
    # Feeds that say Shift_JIS are written on Windows, with its ① and 髙.
    encoding = "cp932" if re.search("s(?:hift.?)?jis|31j", name) else name
    try:
        return body.decode(encoding, errors="replace").removeprefix("\ufeff")
    except (LookupError, ValueError):
        raise UnreadableFeed(f"encoding {name}") from None


def _item(entry: Any, url: str, network: str, name: str) -> IncomingPost:
    title, summary = (_text(entry, key) for key in ("title", "summary"))
    if len(summary) > MAX_SUMMARY_LENGTH:
        summary = summary[:MAX_SUMMARY_LENGTH] + "…"
    published, link = entry.get("published", ""), _link(entry, url)
    updated = entry["updated"] if "updated" in entry else ""  # noqa: SIM401  `get` would warn
    # Dispatch and railway feeds use one id, or one link, for notice after notice.
    identity = "\n".join((url, entry.get("id") or f"{link} {title} {updated}", published))
    return IncomingPost(
        summary
        if summary.startswith(title)
        else f"{title[:MAX_SUMMARY_LENGTH]}\n{summary}".strip(),
        id=hashlib.blake2b(identity.encode(errors="replace"), digest_size=12).hexdigest(),
        network=network,
        created_at=read_time(published) or read_time(updated),
        author=name,
        url=link,
    )


def _link(entry: Any, feed_url: str) -> str:
    try:
        link = urljoin(feed_url, entry["link"])
    except (KeyError, ValueError):
        return ""
    return link if link.startswith(("https://", "http://")) and len(link) <= MAX_URL_LENGTH else ""


def _text(entry: Any, key: str) -> str:
    value = entry.get(key, "")[: 20 * MAX_SUMMARY_LENGTH]
    is_plain = entry.get(f"{key}_detail", {}).get("type") == "text/plain"
    return (value if is_plain else plain_text(value)).strip()
