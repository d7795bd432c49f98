"""Editors' corrections of a post's importance or harm, and their undos."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from newsroom.posts.choices import CORRECTABLE
from newsroom.posts.models.append_only import AppendOnly, AppendOnlyQuerySet
from newsroom.posts.models.post import Post


class CorrectionQuerySet(AppendOnlyQuerySet["Correction"]):
    def in_force(self) -> Self:
        """Those that have not been undone."""
        return self.exclude(field="").filter(undone_by__undoes__isnull=True)


class Correction(AppendOnly):
    """For each post and field, the latest that is in force overrides the model, whoever made it."""

    post = models.ForeignKey(Post, models.PROTECT, related_name="corrections")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="corrections")
    created_at = models.DateTimeField(default=timezone.now)
    field = models.CharField(max_length=16, blank=True)  # in `CORRECTABLE`; empty for an undo
    value = models.CharField(max_length=16, blank=True)
    undoes = models.OneToOneField(
        "self", models.PROTECT, null=True, blank=True, related_name="undone_by"
    )

    objects = CorrectionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(field="", undoes__isnull=False)
                | Q(field__in=list(CORRECTABLE), undoes__isnull=True),
                name="correction_sets_field_or_undoes",
            )
        ]

    def __str__(self) -> str:
        return f"{self.value or 'undo'} on post {self.post_id}"

    @property
    def label(self) -> str:
        return str(CORRECTABLE[self.field][self.value])
