"""The sources that the stored posts came from."""

from django.db import connection

MOST_READ, MOST_GIVEN = 5_000, 200

# One step down the index of sources for each, where DISTINCT would read every post.
_LATEST_OF_EACH = """
WITH RECURSIVE latest(id) AS (
    SELECT (SELECT id FROM posts_post ORDER BY lower(source) DESC, id DESC LIMIT 1)
    UNION ALL
    SELECT (
        SELECT id FROM posts_post WHERE lower(source) < lower(previous.source)
        ORDER BY lower(source) DESC, id DESC LIMIT 1
    )
    FROM latest JOIN posts_post AS previous USING (id)
)
SELECT source FROM posts_post WHERE id IN (SELECT id FROM latest LIMIT %s) ORDER BY id DESC LIMIT %s
"""


def latest_sources() -> list[str]:
    """Those that last brought a post. Of names that differ only in case, the later."""
    with connection.cursor() as cursor:
        cursor.execute(_LATEST_OF_EACH, [MOST_READ, MOST_GIVEN])
        return [name for (name,) in cursor.fetchall()]
