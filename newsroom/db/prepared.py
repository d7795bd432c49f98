"""Queries whose SQL is made once, for those that run many times a second.

The ORM takes about a millisecond to build and compile a query that the database answers in a tenth
of that. Decorate a function that returns a queryset, and calling it gives the rows as a list.
Positional arguments become parameters, so the function may only pass them to look-ups.
Keyword arguments are constants: each combination of them gets its own SQL.
"""

import json
from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Expression, Field, Model, QuerySet
from django.utils import timezone

Arguments = ParamSpec("Arguments")
Stored = TypeVar("Stored", bound=Model)

_preparing = ContextVar("preparing", default=False)


class Parameter(Expression):
    """Stands for a positional argument while the SQL is made."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def value(self, arguments: Sequence[Any]) -> Any:
        return arguments[self.index]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self if _preparing.get() else adapt(self.value(()))]


class FromNow(Parameter):
    """A time by this host's clock, read whenever the query runs. For any query."""

    def __init__(self, offset: timedelta = timedelta(0)) -> None:
        super().__init__(0)
        self.offset = offset

    def value(self, arguments: Sequence[Any]) -> datetime:
        return timezone.now() + self.offset


def adapt(value: Any) -> Any:
    """For the driver. A collection is one parameter: an array, or JSON for SQLite."""
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if not _is_collection(value):
        return value
    distinct = list(frozenset(value))
    return json.dumps(distinct, ensure_ascii=False) if connection.vendor == "sqlite" else distinct


def prepared(build: Callable[Arguments, QuerySet[Any, Any]]) -> Callable[Arguments, list[Any]]:
    """For a `values_list`, which gives tuples. JSON stays text, as does a computed time."""

    @wraps(build)
    def run(*arguments: Any, **constants: Any) -> list[Any]:
        if not (statement := _statement_for(build, arguments, constants)):
            return []
        with connection.cursor() as cursor:
            cursor.execute(statement.sql, statement.bind(arguments))
            rows: list[Any] = cursor.fetchall()
        if connection.vendor == "sqlite":
            return list(zip(*map(_in_utc, zip(*rows, strict=True)), strict=True))
        return rows

    return run


def prepared_objects(
    build: Callable[Arguments, QuerySet[Stored]],
) -> Callable[Arguments, list[Stored]]:
    """For a model's objects, with any annotations. Related objects come by `with_related`."""

    @wraps(build)
    def run(*arguments: Any, **constants: Any) -> list[Stored]:
        if not (statement := _statement_for(build, arguments, constants)):
            return []
        return list(statement.model.objects.raw(statement.sql, statement.bind(arguments)))

    return run


class _Statement(NamedTuple):
    model: Any
    sql: str
    parameters: Sequence[Any]

    def bind(self, arguments: Sequence[Any]) -> list[Any]:
        return [
            adapt(each.value(arguments)) if isinstance(each, Parameter) else each
            for each in self.parameters
        ]


def _statement_for(build: Any, arguments: Sequence[Any], constants: Any) -> _Statement | None:
    # An empty collection is passed as it is, so that the ORM can tell when no row can match.
    empty = tuple(_is_collection(each) and not each for each in arguments)
    return _compile(build, connection.vendor, empty, **constants)


@lru_cache(maxsize=1024)
def _compile(
    build: Callable[..., QuerySet[Any]], vendor: str, empty: tuple[bool, ...], /, **constants: Any
) -> _Statement | None:
    arguments = [() if is_empty else Parameter(index) for index, is_empty in enumerate(empty)]
    first, second = (build(*arguments, **constants) for _ in range(2))
    token = _preparing.set(True)
    try:
        sql, parameters = first.query.sql_with_params()
        pairs = zip(parameters, second.query.sql_with_params()[1], strict=True)
        varies = any(a != b for a, b in pairs if isinstance(a, datetime | str | float))
        if varies or first.query.select_related:
            raise TypeError(f"{build.__name__} reads the clock or selects related objects.")
    except EmptyResultSet:
        return None
    finally:
        _preparing.reset(token)
    return _Statement(first.model, sql, parameters)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes)


def _in_utc(column: Sequence[Any]) -> Sequence[Any]:
    """SQLite's times come without a zone."""
    if datetime not in map(type, column):
        return column
    return [time and time.replace(tzinfo=UTC) for time in column]
