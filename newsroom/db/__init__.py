"""Migrations on start, bulk writes, planner hints, and files kept in the database."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def _expect_short_queries(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """PostgreSQL would spend over a minute compiling a search of many words, and longer starting
    helper processes for a list than reading it. It would also read whole tables to spare a
    spinning disk some seeks."""
    if connection.vendor == "postgresql":
        connection.connection.execute(
            "SET jit = off; SET max_parallel_workers_per_gather = 0; SET random_page_cost = 1.1"
        )
