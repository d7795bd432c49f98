"""Reading JMA's XML: the feeds that list bulletins, and the bulletins. It touches no database."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from newsroom.formats.times import read_time
from newsroom.official.area_codes import municipality_of, places_on_coast, prefecture_of
from newsroom.official.models import (
    MAX_KEY_LENGTH,
    Area,
    Bulletin,
    EventKind,
    InfoType,
    Intensity,
    Level,
)

MAX_BYTES = 8 * 2**20  # the great earthquake of 2011 took 0.4 MB
TSUNAMI_CODE = "VTSE41"
INTENSITIES = dict(zip(("1", "2", "3", "4", "5-", "5+", "6-", "6+", "7"), Intensity, strict=True))

# The older forms of the same warnings are left out, as they would double them.
_KINDS = {
    f"VXSE5[123]|{TSUNAMI_CODE}": EventKind.QUAKE,
    "VFVO56": EventKind.ERUPTION,
    "VPWW5[5-9]|VPWW6[01]": EventKind.WARNING,
    "VXKO..": EventKind.FLOOD,
    "VPBS50": EventKind.RAIN,
    "VPHW51": EventKind.TORNADO,
}
_FILE_NAME = re.compile(r"(?:[\w-]{0,80}_)?(V[A-Z]{3}\w\w)(?:_(\w{1,20}))?\.xml", re.ASCII)
_ORIGIN = re.compile(r"^\w+://[^/]*")
_INFO_TYPES = {"発表": InfoType.ISSUED, "訂正": InfoType.CORRECTION, "取消": InfoType.CANCELLATION}
# For a bulletin that names no end. A warning is lifted by another, but that may never arrive.
_LIFETIMES = {EventKind.RAIN: timedelta(hours=3), EventKind.ERUPTION: timedelta(days=1)}
_LONGEST_LIFETIME = timedelta(days=3)
# The first word that a warning's name contains gives its level.
_WEATHER_LEVELS = {"特別警報": Level.EMERGENCY, "危険警報": Level.DANGER, "警報": Level.WARNING}
_TSUNAMI_LEVELS = {
    "解除": None,
    "大津波警報": Level.EMERGENCY,
    "津波警報": Level.DANGER,
    "津波注意報": Level.WARNING,
}
_COORDINATE = re.compile(r"([+-]\d\d?(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?:[+-](\d{1,6}))?/")
_TEXTS = (
    "Body/Text",
    "Body/Warning/Item/Kind/Property[Type='主文']/Text",
    "Body/VolcanoInfoContent/VolcanoActivity",
    "Body/VolcanoInfoContent/Text",
    "Body/Comment/Text",
    "Body/Comments/WarningComment/Text",
    "Body/Comments/ForecastComment/Text",
    "Body/Comments/FreeFormComment",
)


class UnreadableXml(ValueError):
    """The message names the cause."""


class FileName(NamedTuple):
    name: str
    code: str
    region: str  # the code of the region that it is for
    kind: EventKind


class FeedEntry(NamedTuple):
    path: str  # of its address
    file: FileName
    updated_at: datetime | None


@dataclass(frozen=True, slots=True)
class ParsedBulletin:
    """Its rows are not saved yet."""

    kind: EventKind
    keys: list[str]  # of its event; a tsunami warning may name several quakes
    bulletin: Bulletin
    areas: list[Area]


def read_file_name(name: str) -> FileName | None:
    """None unless it is a bulletin of a kind that we read."""
    if found := _FILE_NAME.fullmatch(name):
        for codes, kind in _KINDS.items():
            if re.fullmatch(codes, found[1]):
                return FileName(name, found[1], found[2] or "", kind)
    return None


def parse_feed(xml: bytes) -> list[FeedEntry]:
    """The bulletins that we read, newest first, without warnings that later ones replace."""
    entries = [
        FeedEntry(_ORIGIN.sub("", address), file, _time(entry, "updated"))
        for entry in _parse(xml, "feed").iterfind("entry")
        for link in entry.iterfind("link")
        if (file := read_file_name((address := link.get("href", "")).rpartition("/")[2]))
    ]
    latest: dict[str, FeedEntry] = {}
    for entry in sorted(entries, key=lambda entry: entry.file.name, reverse=True):
        file = entry.file
        restates_all = file.kind == EventKind.WARNING and file.region
        latest.setdefault(file.code + file.region if restates_all else file.name, entry)
    return list(latest.values())


def parse_bulletin(file: FileName, xml: bytes) -> ParsedBulletin | None:
    """None for a drill or a test."""
    report = _parse(xml, "Report")
    if _text(report, "Control/Status") != "通常":
        return None
    issued_at = _time(report, "Control/DateTime")
    info_type = _INFO_TYPES.get(_text(report, "Head/InfoType"))
    if not (issued_at and info_type):
        raise UnreadableXml("no Control/DateTime or Head/InfoType")
    lifetime = _LIFETIMES.get(file.kind, _LONGEST_LIFETIME)
    keys = [f"{file.kind}:{key}"[:MAX_KEY_LENGTH] for key in _keys(report, file)]
    bulletin = Bulletin(
        file=file.name,
        code=file.code,
        event_key=keys[0],
        info_type=info_type,
        issued_at=issued_at,
        expires_at=_time(report, "Head/ValidDateTime") or issued_at + lifetime,
        occurred_at=_occurred_at(report, file),
        facts=_facts(report),
        office=_text(report, "Control/PublishingOffice"),
        title=_text(report, "Head/Title"),
        headline=_text(report, "Head/Headline/Text"),
        text="\n\n".join(text for path in _TEXTS for text in _texts(report, path)),
    )
    areas = _tsunami_areas if file.code == TSUNAMI_CODE else _AREA_READERS[file.kind]
    return ParsedBulletin(file.kind, keys, bulletin, list(areas(report)))


def weather_level(name: str) -> Level | None:
    """None for an advisory. Wind, waves and snow have warnings with no level in their name."""
    if numbered := re.match(r"レベル(\d)", name):
        return _level(numbered[1])
    return next((level for word, level in _WEATHER_LEVELS.items() if word in name), None)


def _level(digit: str) -> Level | None:
    return Level(int(digit)) if digit.isdecimal() and int(digit) in Level.values else None


def _parse(xml: bytes, root_name: str) -> Element:
    """Without namespaces, which differ by kind of bulletin."""
    if len(xml) > MAX_BYTES:
        raise UnreadableXml(f"over {MAX_BYTES // 2**20} MiB")
    try:
        root = fromstring(xml, forbid_dtd=True)
    except ParseError as error:
        raise UnreadableXml(str(error)) from None
    except (ValueError, LookupError):
        raise UnreadableXml("a DOCTYPE or an unknown encoding") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != root_name:
        raise UnreadableXml(f"no <{root_name}>")
    return root


def _texts(element: Element, path: str) -> list[str]:
    return [text for found in element.iterfind(path) if (text := (found.text or "").strip())]


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _description(element: Element, path: str) -> str:
    return next((found.get("description", "") for found in element.iterfind(path)), "")


def _time(element: Element, path: str) -> datetime | None:
    time = read_time(_text(element, path))
    return time if time and 1900 < time.year < 2200 else None


def _keys(report: Element, file: FileName) -> list[str]:
    ids = _text(report, "Head/EventID").split()
    if file.kind in (EventKind.WARNING, EventKind.TORNADO):
        return [file.code + (_text(report, "Body/Warning/Item/Area/Code") or file.region)]
    if file.kind == EventKind.RAIN:  # the part after _ is each bulletin's own time
        ids = [id.partition("_")[0] for id in ids]
    return ids[:10] or [file.name]


def _occurred_at(report: Element, file: FileName) -> datetime | None:
    # Other quake bulletins have their own time as their target.
    targets_event = file.code == "VXSE51" or file.kind != EventKind.QUAKE
    path = "Head/TargetDateTime" if targets_event else "Body/Earthquake/OriginTime"
    return _time(report, path)


def _facts(report: Element) -> dict[str, Any]:
    epicentre = "Body/Earthquake/Hypocenter/Area"
    facts: dict[str, Any] = {
        "place": _text(report, f"{epicentre}/Name")
        or _text(report, "Body/VolcanoInfo/Item/Areas[@codeType='火山名']/Area/Name"),
        "magnitude": _description(report, "Body/Earthquake/Magnitude"),
    }
    if at := _COORDINATE.fullmatch(_text(report, f"{epicentre}/Coordinate")):
        depth_km = int(at[3]) // 1000 if at[3] else None
        facts |= {"lat": float(at[1]), "lon": float(at[2]), "depth_km": depth_km}
    return {name: value for name, value in facts.items() if value not in ("", None)}


def _area(element: Element, **values: Any) -> Area:
    name, code = _text(element, "Name"), _text(element, "Code")
    place = {"prefecture": prefecture_of(code), "municipality": municipality_of(code, name)}
    return Area(name=name, **place | values)


def _shaken_areas(report: Element) -> Iterator[Area]:
    for prefecture in report.iterfind("Body/Intensity/Observation/Pref"):
        name = prefecture_of(_text(prefecture, "Code"))
        for region in prefecture.iterfind("Area"):
            for place in region.findall("City") or [region]:
                measured = INTENSITIES.get(_text(place, "MaxInt"), 0)
                missing = "未入電" in _text(place, "Condition")
                if intensity := max(measured, Intensity.FIVE_LOWER if missing else 0):
                    estimated = intensity > measured
                    yield _area(place, prefecture=name, intensity=intensity, estimated=estimated)


def _tsunami_areas(report: Element) -> Iterator[Area]:
    for item in report.iterfind("Body/Tsunami/Forecast/Item"):
        name = _text(item, "Area/Name")
        warning = _text(item, "Category/Kind/Name").removesuffix("：発表")
        if level := next((level for word, level in _TSUNAMI_LEVELS.items() if word in warning), 0):
            height = _description(item, "MaxHeight/TsunamiHeight")
            values = {"name": name, "warning": warning, "level": level, "height": height}
            for prefecture, municipality in places_on_coast(name):
                yield Area(prefecture=prefecture, municipality=municipality, **values)


def _eruption_areas(report: Element) -> Iterator[Area]:
    title = _text(report, "Control/Title")
    for element in report.iterfind("Body/VolcanoInfo/Item/Areas/Area"):
        if (area := _area(element, warning=title, level=Level.DANGER)).municipality:
            yield area


def _warned_areas(report: Element, level_of: Callable[[str], Level | None]) -> Iterator[Area]:
    """The body repeats each warning for regions of several sizes, and for municipalities."""
    for item in report.iterfind("Body/Warning/Item"):
        for kind in item.iterfind("Kind"):
            name, in_force = _text(kind, "Name"), _text(kind, "Status") not in ("解除", "なし")
            if in_force and (level := level_of(name)):
                areas = (_area(area, warning=name, level=level) for area in item.iterfind("Area"))
                yield from (area for area in areas if area.municipality)


def _flood_areas(report: Element) -> Iterator[Area]:
    """The municipalities that may be flooded, or else the river's prefectures."""
    # The first digit of the kind's code is its level.
    if not (level := _level(_text(report, "Head/Headline/Information/Item/Kind/Code")[:1])):
        return
    values = {"warning": _text(report, "Head/Title"), "level": level}
    towns = {
        _text(area, "CityCode"): _text(area, "City")
        for area in report.iterfind("Body/Warning/Item/Areas/Area[CityCode]")
    }
    for code, name in towns.items():
        town = municipality_of(code, name)
        yield Area(name=name, prefecture=prefecture_of(code), municipality=town, **values)
    for area in () if towns else _headline_regions(report):
        yield _area(area, **values)


def _rain_areas(report: Element) -> Iterator[Area]:
    observed = report.findall("Body/MeteorologicalInfos/MeteorologicalInfo/Item/Area")
    for area in observed or _headline_regions(report):
        yield _area(area, warning=_text(report, "Head/Title"), level=Level.DANGER)


def _headline_regions(report: Element) -> list[Element]:
    regions = "Areas[@codeType='気象情報／府県予報区・細分区域等']/Area"
    return report.findall(f"Head/Headline/Information/Item/{regions}")


_AREA_READERS: dict[EventKind, Callable[[Element], Iterator[Area]]] = {
    EventKind.QUAKE: _shaken_areas,
    EventKind.ERUPTION: _eruption_areas,
    EventKind.WARNING: lambda report: _warned_areas(report, weather_level),
    EventKind.FLOOD: _flood_areas,
    EventKind.RAIN: _rain_areas,
    EventKind.TORNADO: lambda report: _warned_areas(report, lambda name: Level.WARNING),
}
