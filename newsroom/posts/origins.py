"""The sources that the stored posts came from."""

from django.db import connection

MOST_SOURCES = 200

# One step down the index of sources for each, where DISTINCT would read every post.
_EACH_SOURCE = f"""
WITH RECURSIVE found(name) AS (
    SELECT CAST('' AS text)
    UNION ALL
    SELECT (
        SELECT CAST(source AS text) FROM posts_post WHERE lower(source) > lower(name)
        ORDER BY lower(source) LIMIT 1
    )
    FROM found WHERE name IS NOT NULL
)
SELECT name FROM found WHERE name <> '' LIMIT {MOST_SOURCES}
"""


def stored_sources() -> list[str]:
    """In alphabetical order. Of names that differ only in case, one."""
    with connection.cursor() as cursor:
        cursor.execute(_EACH_SOURCE)
        return [name for (name,) in cursor.fetchall()]
