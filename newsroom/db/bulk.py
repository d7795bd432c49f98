"""Bulk inserts, updates and IN filters, each as one statement in the database's fastest form.

With a statement for each row, Python would release the GIL after every one, and a busy web server
would then hold SQLite's write lock for seconds.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import F, Lookup, Model, Q, QuerySet

from newsroom.db.prepared import Parameter, adapt, prepared_objects

# In one statement. SQLite keeps its latest statements compiled, so longer ones would cost memory,
# but its search index writes a segment after each.
SQLITE_VALUES = 3_000

Row = TypeVar("Row", bound=Model)


class _InValues(Lookup):
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        if not self.rhs:
            raise EmptyResultSet
        values = self.rhs if isinstance(self.rhs, Parameter) else adapt(self.rhs)
        if connection.vendor == "postgresql":
            return f"{column} = ANY(%s)", [*parameters, values]
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, values]


def in_values(field: str, values: Collection[int] | Collection[str]) -> Q:
    """As `field__in=values`, which spends longer on each value than the database does."""
    return Q(_InValues(F(field), values if isinstance(values, Parameter) else frozenset(values)))


def with_related(rows: list[Row], name: str, only: tuple[str, ...] = ()) -> list[Row]:
    """As `select_related`, for prepared objects. A row whose object has just gone is left out."""
    if not rows:
        return []
    key: Any = rows[0]._meta.get_field(name)
    ids = [getattr(row, key.attname) for row in rows]
    related = {each.pk: each for each in objects_by_id(ids, model=key.related_model, only=only)}
    pairs = [(row, related[id]) for row, id in zip(rows, ids, strict=True) if id in related]
    for row, each in pairs:
        setattr(row, name, each)
    return [row for row, _ in pairs]


@prepared_objects
def objects_by_id(
    ids: Collection[int], *, model: type[Row], only: tuple[str, ...] = ()
) -> QuerySet[Row]:
    objects = model._default_manager.filter(in_values("id", ids)).order_by("id")
    return objects.only(*only) if only else objects


def _write_rows(
    model: type[Model],
    rows: Sequence[dict[str, Any]],
    shared: dict[str, Any],
    statement: Callable[[dict[str, str], str], str],
) -> int:
    """Run `statement` over the rows, and count what it changed.

    It is given an expression for each quoted column, and the table from which those are read.
    """
    database = connections["default"]
    columns = {name: list(map(itemgetter(name), rows)) for name in rows[0]}
    # Most columns of a batch hold one value, which is then sent once.
    for name, column in list(columns.items())[1:]:
        if name != "id" and column.count(column[0]) == len(column):
            shared = shared | {name: columns.pop(name)[0]}
    fields: dict[str, Any] = {name: model._meta.get_field(name) for name in (*shared, *columns)}

    expressions = dict.fromkeys(shared, "%s")
    expressions |= {name: f"given.column{number}" for number, name in enumerate(columns, 1)}
    values = {database.ops.quote_name(fields[name].column): expressions[name] for name in fields}
    constants = [fields[name].get_db_prep_save(value, database) for name, value in shared.items()]
    prepared = {fields[name]: _db_values(fields[name], columns[name], database) for name in columns}

    tables = _unnest_tables if database.vendor == "postgresql" else _values_tables
    count = 0
    with database.cursor() as cursor:
        for table, parameters in tables(prepared, database):
            cursor.execute(statement(values, table), constants + parameters)
            count += cursor.rowcount
    return count


def _db_values(field: Any, column: list[Any], database: Any) -> list[Any]:
    if (kind := field.get_internal_type()) == "JSONField":
        empty = field.get_db_prep_save([], database)
        return [empty if item == [] else field.get_db_prep_save(item, database) for item in column]
    if kind == "DateTimeField":
        return list(map(database.ops.adapt_datetimefield_value, column))
    plain = {NoneType, float} if kind == "FloatField" else {NoneType, str, int, bool, bytes}
    if plain.issuperset(map(type, column)):
        return column
    # Such as the members of an enumeration, which are few.
    prepared = {item: field.get_db_prep_save(item, database) for item in set(column)}
    return list(map(prepared.__getitem__, column))


def _values_tables(columns: dict[Any, list[Any]], _: Any) -> Iterator[tuple[str, list[Any]]]:
    row = f"({', '.join(['%s'] * len(columns))})"
    rows = list(zip(*columns.values(), strict=True))
    size = SQLITE_VALUES // len(columns)
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        yield f"(VALUES {', '.join([row] * len(some))}) AS given", list(chain.from_iterable(some))


def _unnest_tables(columns: dict[Any, list[Any]], database: Any) -> Iterator[tuple[str, list[Any]]]:
    # A cast to varchar(n) would cut a text short, where storing it would have been refused.
    types = [field.cast_db_type(database).partition("(")[0] for field in columns]
    arrays = ", ".join(f"%s::{name}[]" for name in types)
    names = ", ".join(f"column{number}" for number in range(1, len(columns) + 1))
    yield f"unnest({arrays}) AS given({names})", list(columns.values())


def insert_new(model: type[Model], rows: Sequence[dict[str, Any]], **shared: Any) -> int:
    """Insert rows that share their keys, skip those that exist, and count the rest.

    `bulk_create` is several times slower and cannot count. `shared` holds values that are the same
    in every row, and fields left out get their defaults.
    """
    if not rows:
        return 0
    defaults = {
        field.name: field.get_default()
        for field in model._meta.fields
        if not field.primary_key and field.name not in rows[0]
    }

    def statement(values: dict[str, str], source: str) -> str:
        return (
            f"INSERT INTO {model._meta.db_table} ({', '.join(values)}) "
            # Without a WHERE, SQLite would take the ON for that of a join.
            f"SELECT {', '.join(values.values())} FROM {source} WHERE true ON CONFLICT DO NOTHING"
        )

    return _write_rows(model, rows, defaults | shared, statement)


def update_rows(model: type[Model], rows: Sequence[dict[str, Any]], **shared: Any) -> int:
    """Set fields on the rows named by each `id`, some hundred times faster than `bulk_update`."""
    table = model._meta.db_table

    def statement(values: dict[str, str], source: str) -> str:
        assignments = {column: f"{column} = {value}" for column, value in values.items()}
        same_id = assignments.pop('"id"')
        return f"UPDATE {table} SET {', '.join(assignments.values())} FROM {source} WHERE {same_id}"

    return _write_rows(model, rows, shared, statement) if rows else 0
