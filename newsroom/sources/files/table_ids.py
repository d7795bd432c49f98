"""Recovering post ids that a spreadsheet has wrapped or rounded."""

import hashlib
import re
from dataclasses import replace

from newsroom.posts.incoming import UNKNOWN_NETWORK, IncomingPost
from newsroom.sources.networks.x_posts import NETWORK as X
from newsroom.sources.records import plain_digits

_WRAPPED = re.compile(r"""'(\w+)|="(.*)"|(\d+)\.0+""")
_NO_VALUE = re.compile(r"(?i)nan|n/?a|null|none|-?inf|[-－ー―]+|#[A-Z/0]+[!?]?|#+|なし|不明")
_ROUNDED = re.compile(r"\d{15}0+|\d\.\d+[eE]\+?\d+|\d[eE]\+\d+")  # Excel keeps 15 digits
_X_PAGE = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:\w+|i/web)/status(?:es)?/(\d+)")


def unwrap_id(cell: str) -> str:
    """Without what programs put around an id to protect it, or add by taking it for a number."""
    id = cell.strip()
    if wrapped := _WRAPPED.fullmatch(id):
        return "".join(wrapped.groups(""))
    return "" if _NO_VALUE.fullmatch(id) else plain_digits(id)


def is_rounded(id: str) -> bool:
    return bool(_ROUNDED.fullmatch(id))


def with_row_id(post: IncomingPost, id: str) -> IncomingPost:
    """`post` has the id that follows from its content, and `id` is the one in its row."""
    page = _X_PAGE.match(post.url)
    if page and post.network in (UNKNOWN_NETWORK, X) and (id in ("", page[1]) or is_rounded(id)):
        return replace(post, id=page[1], network=X)
    if is_rounded(id):
        basis = "\n".join((id, post.url, post.id)).encode()
        return replace(post, id=hashlib.blake2b(basis, digest_size=12).hexdigest())
    return replace(post, id=id) if id else post
