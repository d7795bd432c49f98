"""Pictures and videos, in the shapes that other programs list them in."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from newsroom.posts.incoming import MAX_MEDIA, Media

_ADDRESS = re.compile(r"""https?://(?:(?![,;]\s*https?:)[^\s"'<>|\[\]{}()、])+""")
_VIDEO_ADDRESS = re.compile(r"\.(?:mp4|m3u8|mov|webm|m4v)(?:$|[?#])", re.IGNORECASE)
# Of a post or a shortener, which some programs give in place of the picture's own.
_PAGE_ADDRESS = re.compile(r"https?://(?:t\.co|(?:pic\.)?(?:twitter|x)\.com)/")
_FULL = ("original", "media_url_https", "fullUrl", "fullsize", "media_url", "url")
_SMALL = ("preview_url", "thumbnail", "thumbnailUrl", "previewUrl", "preview_image_url", "thumb")
_IMAGES, _VIDEOS = {"", "image", "photo"}, {"video", "gif", "gifv", "animated_gif"}


def read_media(value: Any, *, videos: bool = False) -> tuple[Media, ...]:
    """From a list of objects or addresses, that as JSON, or addresses in a text."""
    if not value:
        return ()
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value) if value.startswith(("[", "{")) else value
    if isinstance(value, dict):  # one, or X's `entities`
        value = value.get("media", value)
    items = value if isinstance(value, list) else [value]
    found = (media for item in items for media in _media(item, videos))
    return tuple(islice(found, MAX_MEDIA))


def _media(item: Any, videos: bool) -> Iterator[Media]:
    if isinstance(item, str):
        for found in _ADDRESS.finditer(item):
            if not _PAGE_ADDRESS.match(url := found[0].rstrip(",;")):
                yield Media("video" if videos or _VIDEO_ADDRESS.search(url) else "image", url)
    elif isinstance(item, dict):
        kind = _first(item, ("kind", "type")).partition("/")[0].strip().lower()
        url, small = _first(item, _FULL), _first(item, _SMALL)
        if playable := _playable(item):
            yield Media("video", playable, small or url)
        elif url and (videos or kind in _VIDEOS):
            yield Media("video", url, small)
        elif (url or small) and kind in _IMAGES | _VIDEOS:
            yield Media("image", url or small, small)


def _playable(item: dict[str, Any]) -> str:
    info = item.get("video_info", item)
    variants = info.get("variants") if isinstance(info, dict) else None
    if not isinstance(variants, list):
        return ""
    urls = [_first(each, ("url",)) for each in variants if isinstance(each, dict)]
    return next((url for url in reversed(urls) if ".mp4" in url), "")


def _first(item: dict[str, Any], names: tuple[str, ...]) -> str:
    return next(
        (item[name] for name in names if isinstance(item.get(name), str) and item[name]), ""
    )
