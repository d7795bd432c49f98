"""Verdicts and undos, which are only ever appended."""

from functools import cache
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import OuterRef, Q
from django.utils import timezone

from newsroom.db.planner_hints import ExistsForRow
from newsroom.posts.choices import CATEGORIES, REASONS, VERDICTS, display_method
from newsroom.posts.models.append_only import AppendOnly, AppendOnlyQuerySet
from newsroom.posts.models.post import Post


@cache  # this and the next take longer to build than to run
def _is_replaced() -> ExistsForRow:
    later = Annotation.objects.in_force().filter(
        post=OuterRef("post"), editor=OuterRef("editor"), id__gt=OuterRef("id")
    )
    return ExistsForRow(later)


@cache
def _is_settled() -> Q:
    others = Annotation.objects.standing().filter(post=OuterRef("post"))
    later = Q(id__gt=OuterRef("id"))
    conflicting = others.filter(later | Q(ruling=True) | ~Q(verdict=OuterRef("verdict")))
    # Most verdicts are the only one on their post, which the index alone can tell.
    siblings = Annotation.objects.filter(post=OuterRef("post")).exclude(id=OuterRef("id"))
    return ~ExistsForRow(siblings) | Q(ExistsForRow(others.filter(id=OuterRef("id")))) & (
        Q(~ExistsForRow(others.filter(later, ruling=True)), ruling=True)
        | Q(~ExistsForRow(conflicting), ruling=False)
    )


class AnnotationQuerySet(AppendOnlyQuerySet["Annotation"]):
    def in_force(self) -> Self:
        """Verdicts that have not been undone."""
        # SQLite takes `undoes IS NULL` for a unique look-up, and would read every verdict by it.
        # PostgreSQL expects one row unless the column that is null is the one that is joined on.
        return self.exclude(verdict="").filter(undone_by__undoes__isnull=True)

    def standing(self) -> Self:
        """Each editor's latest verdict on each post."""
        return self.in_force().filter(~_is_replaced())

    def settled(self) -> Self:
        """One verdict a post: the latest ruling, or else the latest if the editors agree."""
        return self.filter(_is_settled())

    def disputed(self) -> Self:
        """The standing verdicts on posts where editors differ and no team lead has ruled."""
        others = Annotation.objects.standing().filter(post=OuterRef("post"))
        return self.standing().filter(
            ExistsForRow(others.exclude(verdict=OuterRef("verdict"))),
            ~ExistsForRow(others.filter(ruling=True)),
        )


class Annotation(AppendOnly):
    """An editor's verdict on a post, or the undoing of one."""

    post = models.ForeignKey(Post, models.PROTECT, related_name="annotations")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="annotations")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    verdict = models.CharField(max_length=16, choices=VERDICTS, blank=True)  # empty for an undo
    category = models.CharField(max_length=16, choices=CATEGORIES, blank=True)
    reason = models.CharField(max_length=16, choices=REASONS, blank=True)
    not_for_us = models.BooleanField(default=False)  # real, but too small or far for this desk
    ruling = models.BooleanField(default=False)  # a team lead's last word where editors differ
    undoes = models.OneToOneField(
        "self", models.PROTECT, null=True, blank=True, related_name="undone_by"
    )
    # What the model said at the time. The post's own judgement is replaced when it is rescored.
    model_name = models.CharField(max_length=100, blank=True)
    model_score = models.FloatField(null=True, blank=True)
    model_lead = models.BooleanField(default=False)

    objects = AnnotationQuerySet.as_manager()

    get_category_display = display_method("category", CATEGORIES)
    get_reason_display = display_method("reason", REASONS)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(verdict="", undoes__isnull=False)
                | Q(verdict__in=list(VERDICTS), undoes__isnull=True),
                name="annotation_is_verdict_or_undo",
            )
        ]

    def __str__(self) -> str:
        return f"{self.verdict or 'undo'} on post {self.post_id}"
