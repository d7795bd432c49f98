"""The options that `ingest` and `score` share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.management.base import CommandError

from newsroom.sources.files import Layout
from newsroom.sources.files.columns import UnclearColumns
from newsroom.sources.files.fields import KEYS

FILE_HELP = (
    "JSON, JSON Lines, CSV, TSV, xlsx, plain text or an archive of X or Mastodon, gzipped or not"
)


def add_layout_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("where the content does not settle it")
    group.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column,
        metavar="KEY=COLUMN",
        help="a column by name or number, as in text=本文 or author=3; id= ignores one",
    )
    group.add_argument("--no-header", action="store_true", help="the table's first row is a post")
    group.add_argument("--lines", action="store_true", help="every line is a post")
    group.add_argument(
        "--time-zone", type=_zone, metavar="ZONE", help="of times that state none, such as UTC"
    )


def layout_from(options: dict[str, Any]) -> Layout:
    return Layout(
        dict(options["column"]), options["no_header"], options["lines"], options["time_zone"]
    )


@contextmanager
def suggesting_options() -> Iterator[None]:
    try:
        yield
    except UnclearColumns as error:
        raise CommandError(
            f"{error} Or pass --column text=NUMBER, with --no-header if the first row is a post, "
            "or --lines if this is no table."
        ) from error


def _column(written: str) -> tuple[str, str]:
    key, equals, column = written.partition("=")
    if not equals or key not in KEYS:
        raise ArgumentTypeError(f"write KEY=COLUMN, where KEY is one of {', '.join(KEYS)}")
    return key, column


def _zone(name: str) -> ZoneInfo:
    if name not in available_timezones():
        raise ArgumentTypeError(f"{name!r} is not a zone name such as Asia/Tokyo or UTC")
    return ZoneInfo(name)
