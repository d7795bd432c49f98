"""Storing an uploaded file in the database until it has been imported."""

import io
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.db.chunks import open_chunks, write_chunks
from newsroom.posts.incoming import MAX_NAME_LENGTH
from newsroom.posts.storing import BATCH_SIZE, storable
from newsroom.sources.models import Upload, UploadPiece, UploadRemark

MAX_UPLOAD_BYTES = 2**30
PREVIEW_RETENTION = timedelta(days=1)
REMARK_RETENTION = timedelta(days=30)


def store_upload(file: UploadedFile, user: User) -> Upload:
    upload = Upload.objects.create(
        name=storable(file.name or "")[:MAX_NAME_LENGTH],
        size=0,
        user=user,
    )
    # Until the size is saved the upload counts as empty, so a half-written one is never shown.
    upload.size = write_chunks(upload.pieces, file)
    upload.save(update_fields=["size"])
    return upload


def open_upload(upload: Upload) -> io.BufferedReader:
    return open_chunks(upload.pieces)


def remove_old_uploads() -> None:
    """Delete one small batch of expired file chunks and remarks. Call it periodically."""
    now = timezone.now()
    abandoned = Upload.objects.filter(
        stage=Upload.Stage.PREVIEW, created_at__lt=now - PREVIEW_RETENTION
    )
    if abandoned.exists():
        abandoned.update(stage=Upload.Stage.STOPPED)
    ended = Upload.objects.filter(~Q(stage__in=[Upload.Stage.PREVIEW, Upload.Stage.IMPORTING]))
    old = ended.filter(created_at__lt=now - REMARK_RETENTION)
    for rows, limit in (
        (UploadPiece.objects.filter(upload__in=ended), 10),
        (UploadRemark.objects.filter(upload__in=old), BATCH_SIZE),
    ):
        if ids := list(rows.values_list("id", flat=True)[:limit]):
            rows.model.objects.filter(id__in=ids).delete()
