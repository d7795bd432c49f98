"""The tables that a set of migrations makes, which need not be today's."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState

Migration = tuple[str, str]  # app and name

# The search index is rebuilt, since each database has its own. The rest is short-lived.
EXCLUDED_TABLES = {
    "posts_searchentry",
    "accounts_setuplink",
    "desk_presence",
    "django_session",
    "jobs_heartbeat",
    "scoring_question",
    "web_submission",
    "web_topicrevision",
    # Tables that older releases had, and left out of their backups.
    "accounts_sharedkey",
    "ops_pulse",
    "scoring_heartbeat",
}


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    field_types: dict[str, str]  # each column's Django field type
    serial: str | None  # the auto-increment column

    @property
    def quoted_name(self) -> str:
        return connection.ops.quote_name(self.name)

    def select_sql(self, expressions: dict[str, str]) -> str:
        """`expressions` has a template for each kind of column that needs one, or under ''."""
        columns = (
            expressions.get(kind, expressions[""]).format(connection.ops.quote_name(column))
            for column, kind in self.field_types.items()
        )
        return f"SELECT {', '.join(columns)} FROM {self.quoted_name}"

    def target_sql(self, columns: list[str]) -> str:
        return f"{self.quoted_name} ({', '.join(map(connection.ops.quote_name, columns))})"


def tables_after(loader: MigrationLoader, migrations: Collection[Migration]) -> dict[str, Table]:
    return tables_of(loader.project_state([key for key in migrations if key in loader.graph.nodes]))


def tables_of(state: ProjectState) -> dict[str, Table]:
    tables = {}
    for model in state.apps.get_models(include_auto_created=True):
        meta: Any = model._meta
        if meta.managed and not meta.proxy:
            fields = [field for field in meta.local_concrete_fields if not field.generated]
            field_types = {field.column: field.get_internal_type() for field in fields}
            serial = meta.auto_field and meta.auto_field.column
            tables[meta.db_table] = Table(meta.db_table, field_types, serial)
    return tables
