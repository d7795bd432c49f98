"""Importing uploads, in a process of its own so that scoring never waits for a file.

An upload is leased like a batch of posts. Its counts are committed with each batch, so whoever
takes it up after a restart reads past the batches that are done and counts nothing twice.
"""

import logging
import signal
import sys
import time
import uuid
from datetime import datetime, timedelta
from typing import Any, NoReturn

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from newsroom.db.bulk import insert_new
from newsroom.formats.unpacking import UnreadableFile
from newsroom.posts.storing import storable
from newsroom.sources.files.entries import Entry
from newsroom.sources.files.formats import Format, open_posts
from newsroom.sources.importing import batches, import_batch
from newsroom.sources.models import Upload, UploadPiece, UploadRemark
from newsroom.sources.uploads.storage import open_upload, remove_old_uploads

POLL_SECONDS = 1
MAX_IDLE_ATTEMPTS = 5  # a file that kills the importer must not do so for ever
_DATABASE_AWAY = (OperationalError, InterfaceError)

logger = logging.getLogger(__name__)


class _LeaseLost(Exception):
    """Someone stopped the import, or another importer has taken it over."""


def import_forever() -> NoReturn:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the lease is handed back
    while True:
        try:
            close_old_connections()
            remove_old_uploads()
            if import_next():
                continue
        except _DATABASE_AWAY as error:
            logger.warning("The database failed, so imports wait: %s", error)
        time.sleep(POLL_SECONDS)


def import_next() -> bool:
    """Import the oldest upload that waits. False if none does."""
    if not (upload := _claim()):
        return False
    with translation.override(upload.language):
        try:
            _import(upload)
        except (_LeaseLost, UploadPiece.DoesNotExist):
            pass
        except UnreadableFile as error:
            _fail(upload, str(error))
        except (*_DATABASE_AWAY, SystemExit):
            _held(upload).update(lease="", leased_until=None, idle_attempts=0)
            raise
        except Exception:
            logger.exception("Importing upload %s failed", upload.pk)
            _fail(upload, _("Something went wrong inside Hinomi. The server’s log has the cause."))
    return True


def _claim() -> Upload | None:
    unleased = Q(leased_until__isnull=True) | Q(leased_until__lt=timezone.now())
    free = Upload.objects.filter(unleased, stage=Upload.Stage.IMPORTING)
    for id in free.order_by("id").values_list("id", flat=True):
        lease = {"lease": uuid.uuid4().hex, "leased_until": _lease_end()}
        if free.filter(id=id).update(**lease, idle_attempts=F("idle_attempts") + 1):
            return Upload.objects.filter(id=id, lease=lease["lease"]).first()
    return None


def _import(upload: Upload) -> None:
    if upload.idle_attempts > MAX_IDLE_ATTEMPTS:
        raise UnreadableFile(_("The importer ended again and again on this file. Split it up."))
    file = open_upload(upload)
    with open_posts(file, upload.layout, labels=bool(upload.labels)) as opened:
        for number, batch in enumerate(batches(opened.entries)):
            if number < upload.batches_done:
                _renew(upload)
                continue
            started = time.monotonic()
            # A workbook is copied whole before its first row is read.
            _store(upload, batch, 0 if opened.format is Format.WORKBOOK else file.tell())
            # SQLite has one writer and no queue, so scoring and verdicts get half of the time.
            time.sleep(min(time.monotonic() - started, 1))
    _renew(upload, stage=Upload.Stage.DONE)


@transaction.atomic
def _store(upload: Upload, batch: list[Entry], bytes_read: int) -> None:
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
    _renew(
        upload, **counts, batches_done=F("batches_done") + 1, bytes_read=bytes_read, idle_attempts=0
    )


def _held(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(id=upload.pk, lease=upload.lease, stage=Upload.Stage.IMPORTING)


def _renew(upload: Upload, **changes: Any) -> None:
    if not _held(upload).update(leased_until=_lease_end(), **changes):
        raise _LeaseLost


def _fail(upload: Upload, cause: str) -> None:
    _held(upload).update(stage=Upload.Stage.FAILED, failure=storable(cause))


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
