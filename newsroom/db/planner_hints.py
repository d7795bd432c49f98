"""Subqueries that PostgreSQL runs as they are written, which is how SQLite runs them anyway.

Left to itself, it turns each into a join and guesses its size. For a page that wants the first few
rows, a wrong guess reads a whole table.
"""

from typing import Any

from django.db.models import Exists, F, Func, Lookup, Q


class ExistsForRow(Exists):
    """An index look-up for each row that gets as far as this check."""

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="EXISTS(%(subquery)s OFFSET 0)")


class TypicalValue(Func):
    """An expression that is planned for as an average value of its column.

    One that is newer than the statistics would be expected in a single row, however many have it.
    """

    template = "%(expressions)s"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(SELECT %(expressions)s)")


class _InSubquery(Lookup):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, _none = self.process_lhs(compiler, connection)
        values, parameters = compiler.compile(self.rhs)
        if connection.vendor == "postgresql":
            return f"{column} = ANY(ARRAY{values})", parameters
        return f"{column} IN {values}", parameters


def in_subquery(subquery: Any, column: Any = None) -> Q:
    """As `id__in=subquery`, for one with few rows that should be read first."""
    return Q(_InSubquery(column or F("id"), subquery))
