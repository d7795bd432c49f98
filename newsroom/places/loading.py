"""Downloading place files and storing them, all in one transaction."""

import io
import time
from collections.abc import Iterable
from typing import IO

import httpx
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from newsroom.formats.tables import UnreadableFile
from newsroom.places.models import PlaceFile
from newsroom.places.reading import read_place_file

MAX_BYTES = 20_000_000  # the larger file has 1.4 MB
DOWNLOAD_SECONDS = 60


class PlaceFileError(ValueError):
    """The message names the file and the cause."""


def load_from_publishers() -> list[PlaceFile]:
    return load_files((url, _download(url)) for url in settings.PLACE_FILE_URLS)


def load_files(files: Iterable[tuple[str, IO[bytes]]]) -> list[PlaceFile]:
    """Each file, given with its origin, replaces the last of its kind."""
    read = {}
    for origin, file in files:
        try:
            if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                message = _("The file is larger than {limit} MB.")
                raise UnreadableFile(message.format(limit=MAX_BYTES // 1_000_000))
            kind, sites = read_place_file(io.BytesIO(content))
            if kind in read:
                raise UnreadableFile(_("Two files of the same kind were given."))
        except UnreadableFile as error:
            raise PlaceFileError(f"{origin}: {error}") from error
        read[kind] = {"sites": sites, "count": len(sites), "origin": origin}
    with transaction.atomic():
        return [PlaceFile.objects.update_or_create(row, kind=kind)[0] for kind, row in read.items()]


def _download(url: str) -> io.BytesIO:
    content = bytearray()
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=20) as response:
            if not response.is_success:
                message = _("{url} answered HTTP {status}.")
                raise PlaceFileError(message.format(url=url, status=response.status_code))
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout(_("it is too slow"))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        message = _("Could not fetch {url}: {cause}")
        raise PlaceFileError(message.format(url=url, cause=error)) from error
    return io.BytesIO(content)
