"""Importing uploads, and undoing imports, in the background.

An upload's counts are committed with each batch, so whoever takes it up after a restart skips the
batches that are done and counts nothing twice.
"""

import time
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from newsroom.formats.messages import Translatable as _
from newsroom.formats.unpacking import UnreadableFile
from newsroom.jobs.leases import Lease
from newsroom.jobs.loop import checkpoint
from newsroom.jobs.queues import Queue
from newsroom.sources.files.entries import Entry
from newsroom.sources.files.formats import FileFormat, open_posts
from newsroom.sources.importing import batches, import_batch
from newsroom.sources.models import Upload, UploadPiece
from newsroom.sources.uploads.history import record_batch, wordings
from newsroom.sources.uploads.storage import open_upload
from newsroom.sources.uploads.undoing import undo_batch


class _LeaseLost(Exception):
    """Someone stopped the import, or another importer has taken it over."""


def import_next() -> bool:
    """Import the oldest upload that waits. False if none does."""
    return bool(IMPORT_QUEUE.process_next(_import_leased))


def _fail(uploads: QuerySet[Upload], error: Exception | None) -> None:
    if isinstance(error, UnreadableFile):
        cause = str(error)
    elif error:
        cause = _("Something went wrong inside Hinomi. The server’s log has the cause.")
    else:
        cause = _("The importer ended again and again on this file. Split it up.")
    [failures] = wordings([cause])
    uploads.filter(stage__in=Upload.BUSY).update(stage=Upload.Stage.FAILED, failures=failures)


IMPORT_QUEUE = Queue(
    "imports", lambda: Upload.objects.filter(stage__in=Upload.BUSY).order_by("id"), _fail
)


def _import_leased(lease: Lease[Upload]) -> None:
    for upload in lease.rows():
        with suppress(_LeaseLost, UploadPiece.DoesNotExist):
            try:
                (_undo if upload.stage == Upload.Stage.UNDOING else _import)(upload, lease)
            except UnreadableFile as error:  # the file's fault, which its own page explains
                _fail(lease.rows(), error)


def _undo(upload: Upload, lease: Lease[Upload]) -> None:
    started = time.monotonic()
    while undo_batch(upload):
        _update(lease, crashes=None)
        _rest(started)
        lease.renew()
        started = time.monotonic()
    _update(lease, stage=Upload.Stage.UNDONE)


def _rest(started: float) -> None:
    """SQLite has one writer and no queue, so scoring and verdicts get half of the time."""
    checkpoint(pause=min(time.monotonic() - started, 1))


def _import(upload: Upload, lease: Lease[Upload]) -> None:
    file = open_upload(upload)
    with open_posts(file, upload.layout, labels=bool(upload.labels)) as opened:
        for number, batch in enumerate(batches(opened.entries)):
            lease.renew()
            started = time.monotonic()
            if number >= upload.batches_done:
                # A workbook is copied whole before its first row is read.
                bytes_read = 0 if opened.format is FileFormat.WORKBOOK else file.tell()
                _store(upload, lease, batch, bytes_read)
            _rest(started)
    _update(lease, stage=Upload.Stage.DONE)


@transaction.atomic
def _store(upload: Upload, lease: Lease[Upload], batch: list[Entry], bytes_read: int) -> None:
    record_batch(upload, import_batch(batch, upload.name, upload.labels))
    _update(lease, batches_done=F("batches_done") + 1, bytes_read=bytes_read, crashes=None)


def _update(lease: Lease[Upload], **changes: Any) -> None:
    if not lease.rows().filter(stage__in=Upload.BUSY).update(**changes):
        raise _LeaseLost
