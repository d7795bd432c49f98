"""An account's handle, from the ways in which people write or paste one."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

_NETWORK_NAMES = {"twitter": "x", "ツイッター": "x", "bsky": "bluesky", "ブルースカイ": "bluesky"}
_PROFILE_LINKS = {
    "x": re.compile(r"(?:(?:www|mobile)\.)?(?:x|twitter)\.com/@?(?!i/)(\w+)(?:[/?#].*)?", re.I),
    "bluesky": re.compile(r"bsky\.app/profile/([^/?#]+)(?:[/?#].*)?", re.I),
}
_FEDIVERSE_LINK = re.compile(r"([\w.-]+)/(?:@|users/)([\w.-]+)(?:@([\w.-]+))?(?:[/?#].*)?")
_SCHEME = re.compile("^https?://", re.I)
_HANDLE = re.compile(r"[\w.:%-]+(?:@[\w.:-]+)?")


def read_handle(written: str, network: str) -> tuple[str, str]:
    """The handle as posts carry it, and its network: the link's, the given one, or "" for any."""
    network = unicodedata.normalize("NFKC", network).strip().lower()
    network = _NETWORK_NAMES.get(network, network)
    handle = _SCHEME.sub("", unicodedata.normalize("NFKC", written).strip()).lstrip("@")
    for name, pattern in _PROFILE_LINKS.items():
        if link := pattern.fullmatch(handle):
            handle, network = link[1], name
    if link := _FEDIVERSE_LINK.fullmatch(handle):
        handle = f"{link[2]}@{link[3] or link[1]}"
    if not _HANDLE.fullmatch(handle):
        raise ValidationError(_("Give a handle, such as @nhk_news, or a link to the profile."))
    # Mastodon and Misskey servers pass on each other's posts, and the host tells accounts apart.
    return handle, "" if "@" in handle else network
