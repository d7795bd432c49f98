"""The base of queries and phrases, and the revision number that every edit raises."""

from typing import Any, TypeVar

from django.db import models, transaction
from django.db.models import F


class Revision(models.Model):
    """One row, whose number rises with every edit. Workers reload the rules when it has."""

    number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.number}"


def current_revision() -> int:
    return Revision.objects.values_list("number", flat=True).first() or 0


def raise_revision() -> None:
    if not Revision.objects.update(number=F("number") + 1):
        Revision.objects.create(pk=1, number=1)


AnyRule = TypeVar("AnyRule", bound="Rule")


class RuleQuerySet(models.QuerySet[AnyRule]):
    @transaction.atomic
    def bulk_create(self, *args: Any, **options: Any) -> Any:
        raise_revision()
        return super().bulk_create(*args, **options)

    @transaction.atomic
    def update(self, **fields: Any) -> int:
        raise_revision()
        return super().update(**fields)

    @transaction.atomic
    def delete(self) -> tuple[int, dict[str, int]]:
        raise_revision()
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]


class Rule(models.Model):
    """However a rule is written, singly or in bulk, the revision rises in the same transaction."""

    created_at = models.DateTimeField(auto_now_add=True)

    objects = RuleQuerySet.as_manager()

    class Meta:
        abstract = True

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        raise_revision()
        super().save(*args, **options)

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        raise_revision()
        return super().delete(*args, **options)
