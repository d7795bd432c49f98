"""Importing uploads in the background.

An upload's counts are committed with each batch, so whoever takes it up after a restart skips the
batches that are done and counts nothing twice.
"""

import time
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from newsroom.db.bulk import insert_new
from newsroom.formats.unpacking import UnreadableFile
from newsroom.jobs.leases import Lease
from newsroom.jobs.loop import checkpoint
from newsroom.jobs.queues import Queue
from newsroom.posts.storing import storable
from newsroom.sources.files.entries import Entry
from newsroom.sources.files.formats import FileFormat, open_posts
from newsroom.sources.importing import batches, import_batch
from newsroom.sources.models import Upload, UploadPiece, UploadRemark
from newsroom.sources.uploads.storage import open_upload


class _LeaseLost(Exception):
    """Someone stopped the import, or another importer has taken it over."""


def import_next() -> bool:
    """Import the oldest upload that waits. False if none does."""
    return bool(IMPORT_QUEUE.process_next(_import_leased))


def _fail(uploads: QuerySet[Upload], error: Exception | None) -> None:
    for upload in uploads.filter(stage=Upload.Stage.IMPORTING):
        with translation.override(upload.language):
            if isinstance(error, UnreadableFile):
                cause = storable(str(error))
            elif error:
                cause = _("Something went wrong inside Hinomi. The server’s log has the cause.")
            else:
                cause = _("The importer ended again and again on this file. Split it up.")
        uploads.update(stage=Upload.Stage.FAILED, failure=cause)


IMPORT_QUEUE = Queue(
    "imports", lambda: Upload.objects.filter(stage=Upload.Stage.IMPORTING).order_by("id"), _fail
)


def _import_leased(lease: Lease[Upload]) -> None:
    for upload in lease.rows():
        with translation.override(upload.language), suppress(_LeaseLost, UploadPiece.DoesNotExist):
            try:
                _import(upload, lease)
            except UnreadableFile as error:  # the file's fault, which its own page explains
                _fail(lease.rows(), error)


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
            # SQLite has one writer and no queue, so scoring and verdicts get half of the time.
            checkpoint(pause=min(time.monotonic() - started, 1))
    _update(lease, stage=Upload.Stage.DONE)


@transaction.atomic
def _store(upload: Upload, lease: Lease[Upload], batch: list[Entry], bytes_read: int) -> None:
    imported = import_batch(batch, upload.name, upload.labels)
    remarks = [
        {
            "upload": upload.pk,
            "where": storable(str(remark.where)),
            "finding": remark.finding.value,
            "cause": storable(remark.cause),
        }
        for remark in imported.remarks
    ]
    insert_new(UploadRemark, remarks)
    counts = {name: F(name) + count for name, count in imported.counts.items()}
    _update(
        lease, **counts, batches_done=F("batches_done") + 1, bytes_read=bytes_read, crashes=None
    )


def _update(lease: Lease[Upload], **changes: Any) -> None:
    if not lease.rows().filter(stage=Upload.Stage.IMPORTING).update(**changes):
        raise _LeaseLost
