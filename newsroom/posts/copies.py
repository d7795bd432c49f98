"""Telling that two posts say the same."""

import hashlib
import re

from classifier.text.normalise import fold_kana, readable

# Many witnesses write 地震だ or 揺れた！ without having copied anyone.
SHORTEST_COPY = 15

_REPOST_PREFIX = re.compile(r"^(?:(?:rt|qt)\b[\s:]*)+")
_DECORATION = re.compile(r"[\W_]+")


def copy_key(text: str, network: str, external_id: str) -> int:
    """The same for texts that differ only in links, mentions, hashtags, width, case or symbols.

    A text too short to tell gets a key of its own.
    """
    letters = _DECORATION.sub("", _REPOST_PREFIX.sub("", readable(text).text))
    basis = fold_kana(letters) if len(letters) >= SHORTEST_COPY else f"{network}:{external_id}"
    digest = hashlib.blake2b(basis.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
