"""Promoting, rolling back and moving the threshold. Each is one more `Activation`."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.card import ModelError
from newsroom.accounts.models import User
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.posts.models import Post
from newsroom.posts.queue import request_rescoring
from newsroom.versions.models import Activation, Version
from newsroom.versions.scale import out_of_100
from newsroom.versions.storage import starter_version, verify_version

RECENT = timedelta(days=1)
MAX_RESCORED = 50_000  # of the newest posts, and as many again of the leads


def current_activation() -> Activation:
    """A desk that has never switched gets an unsaved one, for the starter."""
    if latest := Activation.objects.select_related("version").order_by("-id").first():
        return latest
    version = starter_version()
    return Activation(version=version, threshold=version.threshold)


def threshold_on_promotion(version: Version) -> float:
    """The threshold that was last set for it, or else for the model that it was fine-tuned from.

    Fine-tuning keeps the scale of the scores, but records the threshold as the run began.
    """
    latest = Activation.objects.order_by("-id").values_list("threshold", flat=True)
    parent = version.origin == Version.Origin.TRAINED and version.provenance.get("from")
    return (
        latest.filter(version=version).first()
        or (parent and latest.filter(version__name=parent).first())
        or version.threshold
    )


def promote(version: Version, user: User | None = None, *, over: Version | None = None) -> bool:
    """Returns False if the version is already active, or if `over` is no longer active.

    Raises `ModelError` for a damaged version.
    """
    verify_version(version)
    with transaction.atomic():
        current = lock_activation()
        if current.version == version or over not in (None, current.version):
            return False
        threshold = threshold_on_promotion(version)
        Activation.objects.create(version=version, threshold=threshold, previous=current, user=user)
        record(AuditAction.PROMOTED, _describe_switch(current, version, threshold))
        _rescore_recent()
    return True


@transaction.atomic
def roll_back(user: User | None = None, *, leaving: Version | None = None) -> Version:
    """Return to the model and threshold before the last promotion. Raises `ModelError`."""
    current = lock_activation()
    if leaving not in (None, current.version):  # a second click must not go two steps back
        raise ModelError(_("The active model has changed meanwhile, so nothing was rolled back."))
    if not (target := current.previous):
        raise ModelError(_("There is no earlier model to roll back to."))
    verify_version(target.version)
    Activation.objects.create(
        version=target.version, threshold=target.threshold, previous=target.previous, user=user
    )
    Activation.objects.filter(pk=current.pk).update(rolled_back=True)
    record(AuditAction.ROLLED_BACK, _describe_switch(current, target.version, target.threshold))
    _rescore_recent()
    return target.version


@transaction.atomic
def set_threshold(threshold: float, user: User | None = None) -> None:
    current = lock_activation()
    if threshold != current.threshold:
        Activation.objects.create(
            version=current.version, threshold=threshold, previous=current.previous, user=user
        )
        change = f"{out_of_100(current.threshold)} → {out_of_100(threshold)}"
        record(AuditAction.THRESHOLD_SET, f"{current.version.name}: {change}")
        low, high = sorted([threshold, current.threshold])
        _rescore_recent(Q(score__range=(low, high)) | Q(lane__isnull=False))


def _describe_switch(current: Activation, version: Version, threshold: float) -> str:
    before, after = out_of_100(current.threshold), out_of_100(threshold)
    change = f", threshold {before} → {after}" if before != after else ""
    return f"{current.version.name} → {version.name}{change}"


def lock_activation() -> Activation:
    """Locks out concurrent switches. Saves the activation, which pins the starter's version."""
    current_activation()  # there is a row to lock
    Version.objects.select_for_update().order_by("id").only("id").first()
    current = current_activation()
    if current.pk is None:
        current.save()
    return current


def _rescore_recent(*conditions: Q) -> None:
    recent = Post.objects.filter(*conditions, received_at__gte=timezone.now() - RECENT)
    # Reviewed posts too, since an undo returns them to review. A verdict keeps the score it saw.
    for posts in (recent, recent.filter(lead=True)):
        newest = posts.order_by("-received_at").values("pk")[:MAX_RESCORED]
        request_rescoring(Post.objects.filter(pk__in=newest))
