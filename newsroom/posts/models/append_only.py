"""The base of what editors say about a post, which is never changed or deleted."""

from typing import Any, NoReturn, TypeVar

from django.db import models

Row = TypeVar("Row", bound="AppendOnly")


def _refuse_change() -> NoReturn:
    raise TypeError("Verdicts and corrections are only ever appended; undo one instead.")


class AppendOnlyQuerySet(models.QuerySet[Row]):
    def update(self, **fields: Any) -> NoReturn:
        _refuse_change()

    def delete(self) -> NoReturn:
        _refuse_change()


class AppendOnly(models.Model):
    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        _refuse_change()
