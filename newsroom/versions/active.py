"""Which model judges posts."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import QuerySet

from classifier import starter
from classifier.card import read_card
from newsroom.db.prepared import prepared
from newsroom.versions.models import Activation, Version
from newsroom.versions.storage import temporary_folder

if TYPE_CHECKING:
    from classifier.scorer import Scorer


@dataclass(frozen=True, slots=True)
class ActiveModel:
    name: str
    threshold: float
    version_id: int | None = None  # None for the starter, straight from the package

    def load(self) -> "Scorer":
        """For workers: it imports PyTorch. Raises `ModelError`."""
        from classifier.model import Model
        from classifier.scorer import Scorer

        if self.version_id is None:
            model = Model.load(starter.MODEL)
        else:
            with temporary_folder(Version.objects.get(pk=self.version_id)) as folder:
                model = Model.load(folder)
        card = replace(model.card, name=self.name, threshold=self.threshold)
        return Scorer(replace(model, card=card), settings.HINOMI_PARSER)


def active_model() -> ActiveModel:
    """The model that judges posts now. Needs no PyTorch, and workers ask before every batch."""
    if rows := _latest_activation():
        return ActiveModel(*rows[0])
    card = read_card(starter.MODEL)
    return ActiveModel(card.name, card.threshold)


@prepared
def _latest_activation() -> QuerySet[Any]:
    latest = Activation.objects.order_by("-id")
    return latest.values_list("version__name", "threshold", "version")[:1]
