"""Queries that are built once. The ORM takes ten times as long to build one as it takes to run."""

from collections.abc import Callable, Collection
from copy import copy
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connections
from django.db.models import Expression, QuerySet

from newsroom.db.bulk import listed

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class _StandIn(Expression):
    """Stays among the compiled query's parameters, to mark the place of an argument."""

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """`build` runs only once, on stand-ins, so it may just hand its arguments to filters.

    The time of day must be an argument too, or the database's `Now()`. A collection goes to
    `among`, and an empty one gives no rows.
    """

    @cache
    def compiled(count: int, _vendor: str) -> tuple[Any, Any, str, Any]:
        queryset = build(*map(_StandIn, range(count)))  # type: ignore[call-arg, arg-type]
        compiler = queryset.query.get_compiler("default")
        sql, parameters = compiler.as_sql()
        del compiler.connection  # or it would stay open after this thread has ended
        return queryset, compiler, sql, parameters

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        if any(_is_collection(argument) and not argument for argument in arguments):
            return []
        database = connections["default"]
        queryset, compiler, sql, parameters = compiled(len(arguments), database.vendor)
        values = [_adapted(argument, database) for argument in arguments]
        filled = [values[each.position] if type(each) is _StandIn else each for each in parameters]
        # Django reads the rows as ever, from copies that skip the compiling.
        compiler, query = copy(compiler), copy(queryset.query)
        compiler.connection, compiler.as_sql = database, lambda: (sql, filled)
        query.get_compiler = lambda *_, **__: compiler
        return list(queryset._iterable_class(QuerySet(queryset.model, query)))

    return run  # type: ignore[return-value]


def _is_collection(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


def _adapted(value: Any, database: Any) -> Any:
    if isinstance(value, datetime):
        return database.ops.adapt_datetimefield_value(value)
    return listed(value, database) if _is_collection(value) else value
