"""Times as people and spreadsheets write them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser
from django.utils import timezone
from django.utils.dateparse import parse_datetime

MAX_LENGTH = 80
EXCEL_EPOCH = datetime(1899, 12, 30)
ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988}

_ERA = re.compile(r"^(令和|平成|R|H) ?(元|\d{1,2})(?=[年./])")
# Each Japanese spelling, and the ISO one that it becomes.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"JST|\(?日本(?:標準時|時間)\)?|東京 \(標準時\)", "+09:00"),
        (r"([+-]\d\d:?\d\d) \(?\+09:00\)?$", r"\1"),
        (r"\(?[月火水木金土日]曜日?\)?|\([月火水木金土日]\)", " "),
        (r"^(\d{4}) ?[年/.] ?(\d\d?) ?[月/.] ?(\d\d?)日?", r"\1-\2-\3 "),
        (r"(\d\d?)時 ?(\d\d?)分 ?(\d\d?)秒", r"\1:\2:\3"),
        (r"(\d\d?)時 ?(\d\d?)分?", r"\1:\2"),
        (r"(\d\d?)時", r"\1:00"),
        (r"午前 ?([\d:]+)", r" \1 AM"),
        (r"午後 ?([\d:]+)", r" \1 PM"),
        (r"(?:UTC|GMT)(?=[+-])", ""),
        (r" (?:UTC|GMT)$", "Z"),
        (r"\s+", " "),
    )
]


def read_time(written: str, zone: tzinfo | None = None) -> datetime | None:
    """In UTC, or None if it is no time or could be two, as 01/02/2024 could.

    A time without a zone is in `zone`, by default the desk's.
    """
    try:
        if not 0 < len(written) <= MAX_LENGTH or not (time := _parse(written)):
            return None
        time = (time if time.tzinfo else timezone.make_aware(time, zone)).astimezone(UTC)
        # This overflows at the calendar's ends, as a page would.
        time.astimezone(timezone.get_default_timezone())
    except (ValueError, ArithmeticError):
        return None
    return time


def _parse(written: str) -> datetime | None:
    text = unicodedata.normalize("NFKC", written).strip()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(text)
    if time := parse_datetime(text.replace("/", "-")):
        return time
    text = _ERA.sub(lambda era: str(ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    for spelling, replacement in _RESPELLINGS:
        text = spelling.sub(replacement, text)
    return parse_datetime(text.strip()) or _if_unambiguous(text)


def _from_number(number: str) -> datetime | None:
    """Between 1927 and 2173, the count of digits tells these apart."""
    match len(number.partition(".")[0]):
        case 5:
            return EXCEL_EPOCH + timedelta(seconds=round(float(number) * 86_400))
        case 8 | 12 | 14 if number.startswith(("19", "20")):
            return datetime.strptime(number.ljust(14, "0"), "%Y%m%d%H%M%S")
        case 10:
            return datetime.fromtimestamp(float(number), UTC)
        case 13:
            return datetime.fromtimestamp(float(number) / 1000, UTC)
    return None


def _if_unambiguous(text: str) -> datetime | None:
    """dateutil guesses, so it is asked twice with opposite leanings."""
    year_first = bool(re.match(r"\d{4}\b", text))
    one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)
    other = parser.parse(
        text, default=datetime(2004, 3, 3), tzinfos=_zone, dayfirst=not year_first, yearfirst=True
    )
    return one if one == other else None


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names several zones")
    return offset
