"""The zip files that X and Mastodon give to the owner of an account.

They hold direct messages and other private parts too, so only the files named here are opened.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

from newsroom.formats.messages import Translatable as _
from newsroom.formats.unpacking import TextReader, UnreadableFile, unpack
from newsroom.formats.zips import LimitedZip, is_office_file
from newsroom.sources.files.entries import Rejected
from newsroom.sources.files.json_values import Values, document_values, object_values
from newsroom.sources.networks import x_archive
from newsroom.sources.networks.record import Record

MAX_ARCHIVE_BYTES = 4 * 2**30  # of the files that are read, unpacked
MAX_SIDE_BYTES = 2**27  # of the long texts, which are held while the posts are read
MAX_DIRECTORY_BYTES = 2**24  # its list of files: about 120,000 of them, most being pictures

_FOLDER = r"(?!__MACOSX/)(?:[^/]+/){0,2}"
_POSTS = re.compile(
    rf"{_FOLDER}(?:tweets?(?:-part\d+)?\.js|js/tweets/\d{{4}}_\d\d\.js|outbox\.json)"
)
_OWNER = re.compile(rf"{_FOLDER}(?:manifest|account)\.js")
_LONG_TEXTS = re.compile(rf"{_FOLDER}note-tweet(?:-part\d+)?\.js")
_PROTECTION = re.compile(rf"{_FOLDER}protected-history\.js")
_OWNER_FIELDS = {
    "screen_name": re.compile(r'"user[nN]ame"\s*:\s*"(\w{1,50})"'),
    "name": re.compile(r'"(?:accountD|d)isplayName"\s*:\s*"([^"\\]{1,100})"'),
}


def archive_values(file: IO[bytes]) -> Values | None:
    """None if the zip file holds no posts in these forms."""
    if is_office_file(file):
        return None
    with _damage_reported():
        too_many = _("The archive has too many files. Unpack it, and import data/tweets.js.")
        archive = LimitedZip(file, MAX_DIRECTORY_BYTES, too_many)
        parts = _parts(archive, _POSTS)
        archive.check_parts(parts, MAX_ARCHIVE_BYTES)
    return _values(archive, parts) if parts else None


def _parts(archive: LimitedZip, names: re.Pattern[str]) -> list[zipfile.ZipInfo]:
    parts = (part for part in archive.infolist() if names.fullmatch(part.filename))
    return sorted(parts, key=lambda part: part.filename)


def _values(archive: LimitedZip, parts: list[zipfile.ZipInfo]) -> Values:
    with _damage_reported():
        if x_archive.is_protected(_records(archive, _PROTECTION)):
            raise UnreadableFile(_("This account is protected, so its posts are not public."))
        owner, long_texts = _owner(archive), x_archive.LongTexts(_records(archive, _LONG_TEXTS))
        for part in parts:
            name = part.filename.rpartition("/")[2]
            with archive.open(part) as content:
                for found in document_values(TextReader(unpack(content))):
                    if isinstance(found, Rejected):
                        yield replace(found, where=replace(found.where, part=name))
                        continue
                    where, value = found
                    if isinstance(value, dict) and isinstance(value.get("tweet"), dict):
                        value["tweet"].setdefault("user", owner)
                        long_texts.complete(value["tweet"])
                    yield replace(where, part=name), value


def _records(archive: LimitedZip, names: re.Pattern[str]) -> Iterator[Record]:
    """The items of these files, each without the one key that wraps it."""
    archive.check_parts(parts := _parts(archive, names), MAX_SIDE_BYTES)
    for part in parts:
        with archive.open(part) as content:
            for found in object_values(TextReader(unpack(content))):
                if not isinstance(found, Rejected) and isinstance(item := found[1], dict):
                    yield from (Record(each) for each in item.values() if isinstance(each, dict))


def _owner(archive: LimitedZip) -> dict[str, str]:
    """X leaves the author out of each post. Nothing but the two names is taken."""
    for part in _parts(archive, _OWNER)[::-1][:2]:  # the manifest first: the other has an e-mail
        if part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(part) as content:
                head = content.read(2**12).decode(errors="replace")
            names = {key: pattern.search(head) for key, pattern in _OWNER_FIELDS.items()}
            if names["screen_name"]:
                return {key: found[1] for key, found in names.items() if found}
    return {}


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except UnreadableFile:
        raise
    # A password gives a RuntimeError.
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise UnreadableFile(_("The zip file is damaged, or it has a password.")) from error
