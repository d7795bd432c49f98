"""PostgreSQL indexes a post's characters and pairs as numbers, which takes a third less time."""

from typing import Any

from django.db import migrations

AS_NUMBERS = """bigint[] LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
    SELECT ARRAY(SELECT ascii(unnest(string_to_array($1, NULL)))::bigint) || ARRAY(
        SELECT (ascii(unnest(string_to_array(left($1, -1), NULL)))::bigint << 21)
            + ascii(unnest(string_to_array(substr($1, 2), NULL)))
    )
$$"""
AS_TEXTS = """text[] LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
    SELECT chars || ARRAY(SELECT a || b FROM unnest(chars, chars[2:]) AS pair(a, b) WHERE b IS NOT NULL)
    FROM string_to_array($1, NULL) AS chars
$$"""


def indexing(grams: str) -> Any:
    def run(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute("DROP INDEX posts_search")
            editor.execute("DROP FUNCTION posts_grams")
            editor.execute(f"CREATE FUNCTION posts_grams(text) RETURNS {grams}")
            editor.execute(
                "CREATE INDEX posts_search ON posts_searchentry USING gin (posts_grams(terms))"
            )
            editor.execute("ANALYZE posts_searchentry")

    return run


class Migration(migrations.Migration):
    dependencies = [("posts", "0019_last_parts_and_handles")]
    operations = [migrations.RunPython(indexing(AS_NUMBERS), indexing(AS_TEXTS))]
