"""Keeping an uploaded file in the database until it has been imported."""

import io
from datetime import timedelta

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils import timezone, translation

from newsroom.accounts.models import User
from newsroom.posts.incoming import MAX_NAME_LENGTH
from newsroom.posts.storing import BATCH_SIZE, storable
from newsroom.sources.models import Upload, UploadPiece, UploadRemark

MAX_UPLOAD_BYTES = 2**30
PIECE_BYTES = 2**20  # each is written by itself, so that no verdict waits for a whole file
PREVIEW_KEPT = timedelta(days=1)
REMARKS_KEPT = timedelta(days=30)


def store_upload(file: UploadedFile, user: User) -> Upload:
    upload = Upload.objects.create(
        name=storable(file.name or "")[:MAX_NAME_LENGTH],
        size=0,
        user=user,
        language=translation.get_language() or settings.LANGUAGE_CODE,
    )
    while content := file.read(PIECE_BYTES):
        upload.pieces.create(content=content)
        upload.size += len(content)
    upload.save(update_fields=["size"])  # until now it counts as empty, should this be cut short
    return upload


def open_upload(upload: Upload) -> io.BufferedReader:
    """`tell` says how far it has been read."""
    return io.BufferedReader(_Pieces(upload))


def remove_old_uploads() -> None:
    """Remove a little of what is no longer needed. Called again and again, it removes it all."""
    now = timezone.now()
    forgotten = Upload.objects.filter(stage=Upload.Stage.PREVIEW, created_at__lt=now - PREVIEW_KEPT)
    if forgotten.exists():
        forgotten.update(stage=Upload.Stage.STOPPED)
    ended = Upload.objects.filter(~Q(stage__in=[Upload.Stage.PREVIEW, Upload.Stage.IMPORTING]))
    old = ended.filter(created_at__lt=now - REMARKS_KEPT)
    for rows, limit in (
        (UploadPiece.objects.filter(upload__in=ended), 10),
        (UploadRemark.objects.filter(upload__in=old), BATCH_SIZE),
    ):
        if ids := list(rows.values_list("id", flat=True)[:limit]):
            rows.model.objects.filter(id__in=ids).delete()


class _Pieces(io.RawIOBase):
    def __init__(self, upload: Upload) -> None:
        ids = list(upload.pieces.order_by("id").values_list("id", flat=True))
        self._contents = (upload.pieces.get(id=id).content for id in ids)
        self._piece = io.BytesIO()
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if not (count := self._piece.readinto(buffer)):
            self._piece = io.BytesIO(next(self._contents, b""))
            count = self._piece.readinto(buffer)
        self._position += count
        return count
