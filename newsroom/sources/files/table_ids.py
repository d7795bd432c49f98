"""Recovering post ids that a spreadsheet has wrapped or rounded."""

import re

from newsroom.sources.records import plain_digits

_WRAPPED = re.compile(r"""'(\w+)|="(.*)"|(\d+)\.0+|(?:x|ID:|id:)(\d{15,20})""")
_NO_VALUE = re.compile(r"(?i)nan?|n/a|null|none|-?inf|[-－ー―]+|#[A-Z/0]+[!?]?|#+|なし|不明|\[\]")
_ROUNDED = re.compile(r"\d{15}0+|\d\.\d+[eE]\+?\d+|\d[eE]\+\d+")  # Excel keeps 15 digits


def unwrap_id(cell: str) -> str:
    """Without what programs put around an id to protect it, or add by taking it for a number."""
    if not (id := cell.strip()):
        return ""
    if wrapped := _WRAPPED.fullmatch(id):
        return "".join(wrapped.groups(""))
    return "" if _NO_VALUE.fullmatch(id) else plain_digits(id)


def is_rounded(id: str) -> bool:
    return bool(_ROUNDED.fullmatch(id))
