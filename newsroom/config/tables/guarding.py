"""The apostrophe that keeps Excel from running a CSV cell as a formula or rounding it."""

import re

# Japanese Excel takes full-width signs too. It shortens numbers from 12 digits on, and drops
# leading zeros. A cell that looks guarded already is guarded again, so that reading is exact.
_AT_RISK = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠]|(?:\d{12,}|0\d+|\d+[eE]\d+)\Z)")


def guard(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell
