"""The published files of municipalities (localgovjp) and of stations (from MLIT's N02)."""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import IO

from django.utils.translation import gettext as _

from classifier.signals.places.place import Site
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.formats.tables import Row, UnreadableFile, read_rows
from newsroom.places.models import FileKind

MAX_ROWS = 50_000  # the larger file has 10,200
MAX_NAME_LENGTH = 100
ROWS_ABOVE_HEADER = 10
LATITUDES, LONGITUDES = (20, 46), (122, 154)  # of Japan

COLUMNS = {
    FileKind.MUNICIPALITIES: ("city", "pref", "lat", "lng"),
    FileKind.STATIONS: ("body", "hypernym", "latitude", "longitude"),
}


def read_place_file(file: IO[bytes]) -> tuple[FileKind, list[Site]]:
    """Which of the two files this is, by its header, and all its rows; or `UnreadableFile`."""
    rows = read_rows(file)
    kind, columns = _header(rows)
    sites = []
    for row in islice(rows, MAX_ROWS + 1):
        try:
            sites.append(_site(kind, row, columns))
        except ValueError as error:
            message = _("Row {number}: {problem}.").format(number=row.number, problem=error)
            raise UnreadableFile(message) from None
    if not 0 < len(sites) <= MAX_ROWS:
        raise UnreadableFile(_("The file must have 1 to {limit:,} rows.").format(limit=MAX_ROWS))
    return kind, sites


def _header(rows: Iterator[Row]) -> tuple[FileKind, list[int]]:
    for row in islice(rows, ROWS_ABOVE_HEADER + 1):
        header = [cell.strip().lower() for cell in row.cells]
        for kind, names in COLUMNS.items():
            if set(names) <= set(header):
                return kind, [header.index(name) for name in names]
    message = _("No header has the columns {municipalities} or {stations}.")
    raise UnreadableFile(message.format(**{k.value: ", ".join(c) for k, c in COLUMNS.items()}))


def _site(kind: FileKind, row: Row, columns: list[int]) -> Site:
    if row.problem:
        raise ValueError(row.problem)
    name, within, lat, lon = (
        "".join(unicodedata.normalize("NFKC", row.cell(column)).split()) for column in columns
    )
    if not all(0 < len(cell) <= MAX_NAME_LENGTH and cell.isprintable() for cell in (name, within)):
        raise ValueError(_("a name is empty, too long or unprintable"))
    if kind == FileKind.MUNICIPALITIES and within not in PREFECTURES:
        raise ValueError(_("{name} is not a prefecture").format(name=within))
    return Site(name, within, _degrees(lat, *LATITUDES), _degrees(lon, *LONGITUDES))


def _degrees(cell: str, low: int, high: int) -> float:
    try:
        if low <= (degrees := float(cell.replace(",", "."))) <= high:
            return round(degrees, 5)
    except ValueError:
        pass
    message = _('"{cell}" is not a number from {low} to {high}')
    raise ValueError(message.format(cell=cell[:30], low=low, high=high))
