"""Storing model folders in the database and writing them out again, without PyTorch."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.utils.translation import gettext as _

from classifier import starter
from classifier.card import CARD_FILE, WEIGHTS_FILE, ModelError, read_card
from newsroom.db.chunks import open_chunks, write_chunks
from newsroom.posts.storing import storable
from newsroom.versions.models import MAX_NAME_LENGTH, Version


@transaction.atomic
def store_version(folder: Path, origin: Version.Origin, learnt: Iterable[int] = ()) -> Version:
    """Raises `ModelError`. Only `Model.load` can tell whether the card fits the weights."""
    card, text = read_card(folder), _card_text(folder)
    weights = folder / WEIGHTS_FILE
    version = Version.objects.create(
        name=_unique_name(card.name),
        origin=origin,
        card=text,
        digest=_digest(text),
        threshold=card.threshold,
        size=weights.stat().st_size,
        learnt=sorted(learnt),
    )
    with weights.open("rb") as file:
        write_chunks(version.pieces, file)
    verify_version(version)
    return version


def starter_version() -> Version:
    """This release's starter model as a stored version, which later releases do not replace."""
    known = Version.objects.filter(digest=_digest(_card_text(starter.MODEL))).order_by("id")
    if version := known.first():
        return version
    with transaction.atomic():
        return known.first() or store_version(starter.MODEL, Version.Origin.STARTER)


def verify_version(version: Version) -> None:
    """Raises `ModelError` unless its card and weights are what was stored."""
    weights = hashlib.file_digest(open_chunks(version.pieces), "sha256")
    if (
        _digest(version.card) != version.digest
        or weights.hexdigest() != json.loads(version.card)["weights_sha256"]
    ):
        message = _("The model {name} is damaged: it does not match its checksum.")
        raise ModelError(message.format(name=version.name))


def write_folder(version: Version, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CARD_FILE).write_text(version.card, encoding="utf-8")
    with (folder / WEIGHTS_FILE).open("wb") as file:
        shutil.copyfileobj(open_chunks(version.pieces), file)


@contextmanager
def temporary_folder(version: Version) -> Iterator[Path]:
    with TemporaryDirectory(prefix="hinomi-") as scratch:
        write_folder(version, folder := Path(scratch, f"version-{version.pk}"))
        yield folder


def _card_text(folder: Path) -> str:
    return (folder / CARD_FILE).read_text(encoding="utf-8-sig")


def _digest(card: str) -> str:
    return hashlib.sha256(card.encode()).hexdigest()


def _unique_name(wanted: str) -> str:
    """Posts and verdicts record their model by name, so no two may share one."""
    stem = storable(str(wanted))[: MAX_NAME_LENGTH - 10] or "model"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not Version.objects.filter(name=name).exists())
