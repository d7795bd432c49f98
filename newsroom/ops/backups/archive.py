"""The backup file: a zip with `manifest.json`, and each table's rows as one JSON array a line.

Values are as SQLite stores them, with bytes in base64. A zip's directory is at its end and each
member has a checksum, so a file that is cut short or altered cannot pass for a whole one.
"""

import io
import os
import zlib
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel
from pydantic_core import from_json, to_json

FORMAT = 1
MANIFEST = "manifest.json"
BUFFER_BYTES = 2**20

Row = Sequence[Any]


class BackupError(Exception):
    """The message is one line, names the cause, and says what to do."""


class TableInfo(BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None  # the highest id ever used, whose row may have been deleted


class Manifest(BaseModel):
    format: int = FORMAT
    made_at: AwareDatetime
    migrations: list[tuple[str, str]]  # they say what the tables looked like
    tables: dict[str, TableInfo]

    def __str__(self) -> str:
        tables = {
            "posts": "posts_post",
            "annotations": "posts_annotation",
            "users": "accounts_user",
            "models": "versions_version",
        }
        return ", ".join(f"{name} {self.tables[table].rows:,}" for name, table in tables.items())


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file

    def write_rows(self, table: str, rows: Iterable[Row]) -> int:
        count = 0
        member: Any = self._file.open(_member(table), "w", force_zip64=True)
        with io.BufferedWriter(member, BUFFER_BYTES) as lines:
            for row in rows:
                lines.write(to_json(row, bytes_mode="base64") + b"\n")
                count += 1
        return count

    def write_manifest(self, manifest: Manifest) -> None:
        self._file.writestr(MANIFEST, manifest.model_dump_json(indent=1))

    def rows(self, table: str, binary: Sequence[int]) -> Iterator[Row]:
        """`binary` has the positions of the columns that hold bytes."""
        member: Any = self._file.open(_member(table))
        with io.BufferedReader(member, BUFFER_BYTES) as lines:
            for row in map(from_json, lines):
                for at in binary:
                    if row[at] is not None:
                        row[at] = urlsafe_b64decode(row[at])
                yield row


@contextmanager
def writing(path: Path) -> Iterator[Archive]:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists() and not _is_replaceable(path):
        raise BackupError(f"{path} exists and is not a backup. Name another file.")
    if not path.parent.is_dir():
        raise BackupError(f"There is no folder {path.parent}.")
    path = path.resolve()
    with TemporaryDirectory(prefix=".hinomi-backup-", dir=path.parent) as scratch:
        (draft := Path(scratch, "draft")).touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as members:
                yield Archive(members)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def reading(path: Path) -> Iterator[tuple[Archive, Manifest]]:
    """Every checksum has been checked by the time that this yields."""
    with path.open("rb") as file:
        try:
            members = ZipFile(file)
            fields = from_json(members.read(MANIFEST))
            if fields["format"] > FORMAT:
                raise newer_release(path)
            manifest = Manifest.model_validate(fields)
            if members.testzip() or {*map(_member, manifest.tables)} - {*members.namelist()}:
                raise BadZipFile
        # zipfile has no one error for a header that it cannot follow.
        except (
            *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
            *(KeyError, TypeError, ValueError),
        ) as error:
            raise damaged(path) from error
        yield Archive(members), manifest


def newer_release(path: Path) -> BackupError:
    return BackupError(f"{path} was made by a newer Hinomi. Upgrade, then restore it.")


def damaged(path: Path) -> BackupError:
    return BackupError(f"{path} is damaged, cut short or not a Hinomi backup. Nothing was changed.")


def _is_replaceable(path: Path) -> bool:
    """An earlier backup, or an empty file such as `mktemp` leaves."""
    if not path.is_file():
        return False
    try:
        with ZipFile(path) as members:
            return _member("posts_post") in members.namelist()
    except BadZipFile:
        return not path.stat().st_size


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"
