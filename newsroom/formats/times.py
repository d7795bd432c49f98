"""Times as people and spreadsheets write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta, tzinfo

from dateutil import parser
from django.utils import timezone
from django.utils.dateparse import parse_datetime

MAX_LENGTH = 80
EXCEL_EPOCH = datetime(1899, 12, 30)
ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988}

_NUMBER = re.compile(r"\d+(\.\d+)?")
_TIME_FIRST = re.compile(r"^([^·・]*\d:\d\d[^·・]*?) ?[·・] ?(.+)")  # as X's pages show it
_PAST_MIDNIGHT = re.compile(r"(?<=[ T])(2[4-9]|30)(?=:\d\d)")  # broadcasters count on to 30:00
_DAY = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")
_ERA = re.compile(r"^(令和|平成|R|H) ?(元|\d{1,2})(?=[年./])")
# Each Japanese spelling, and the ISO one that it becomes.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(?(?:JST|Japan Standard Time|日本標準時|日本時間)\)?|東京 \(標準時\)", "+09:00"),
        (r"([+-]\d\d:?\d\d) \(?\+09:00\)?$", r"\1"),
        (r"\(?[月火水木金土日]曜日?\)?|\([月火水木金土日]\)", " "),
        (r"^(\d{4}) ?[年/.] ?(\d\d?) ?[月/.] ?(\d\d?)日?", r"\1-\2-\3 "),
        (r" T(?=\d)", " "),
        (r"(?:頃|ごろ|ころ|すぎ|過ぎ|前後|[くぐ]らい|位|現在|\?)\s*$|約", ""),
        (r"正午", " 12:00"),
        (r"時半", "時30分"),
        (r"(?:早?朝|未明) ?(?=\d\d?[時:])|深?夜 ?(?=(?:1[89]|2\d)[時:])", " "),
        (r"(?:夕方|夜) ?(?=(?:[4-9]|1[01])[時:])|PM ?(?=\d)", "午後"),
        (r"AM ?(?=\d)", "午前"),
        (r"(\d\d?)時 ?(\d\d?)分 ?(\d\d?)秒", r"\1:\2:\3"),
        (r"(\d\d?)時 ?(\d\d?)分?", r"\1:\2"),
        (r"(\d\d?)時", r"\1:00"),
        (r"午前 ?([\d:]+)", r" \1 AM"),
        (r"午後 ?([\d:]+)", r" \1 PM"),
        (r"(?:UTC|GMT)(?=[+-])", ""),
        (r"[ (]+(?:UTC|GMT)\)?$", " +00:00"),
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
        if time.year in (MINYEAR, MAXYEAR):  # this may overflow, as a page would
            time.astimezone(timezone.get_default_timezone())
    except (ValueError, ArithmeticError):
        return None
    return time


def read_day(written: str) -> date | None:
    """The date as it is written, even if the time after it is past midnight or unclear."""
    if len(written) > MAX_LENGTH:
        return None
    with suppress(ValueError):
        text = unicodedata.normalize("NFKC", written).strip()
        if day := _DAY.match(text) or _DAY.match(_respelt(text)):
            return date(*map(int, day.groups()))
    time = read_time(written)
    return time and timezone.localdate(time)


def _parse(written: str) -> datetime | None:
    text = unicodedata.normalize("NFKC", written).strip()
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    with suppress(ValueError):  # 24:00
        if time := parse_datetime(text.replace("/", "-")):
            return time
    text = _respelt(text)
    text, late = _PAST_MIDNIGHT.subn(lambda hour: f"{int(hour[1]) - 24:02}", text, count=1)
    text, next_day = re.subn("翌日?", " ", text, count=1)
    time = parse_datetime(text.strip()) or _if_unambiguous(text)
    return time + timedelta(days=1) if time and (late or next_day) else time


def _respelt(text: str) -> str:
    text = _TIME_FIRST.sub(r"\2 \1", text).replace("·", " ")
    text = _ERA.sub(lambda era: str(ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    for spelling, replacement in _RESPELLINGS:
        text = spelling.sub(replacement, text)
    return text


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
        case 16:
            return datetime.fromtimestamp(float(number) / 1_000_000, UTC)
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
