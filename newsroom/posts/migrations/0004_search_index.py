from typing import Any

from django.db import migrations

# SQLite drops a table's triggers whenever a migration alters the table: create them again then.
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE posts_search USING fts5(terms, content='', columnsize=0, tokenize='ascii')",
        """CREATE TRIGGER posts_search_insert AFTER INSERT ON posts_searchentry BEGIN
            INSERT INTO posts_search (rowid, terms) VALUES (new.post_id, new.terms);
        END""",
        """CREATE TRIGGER posts_search_delete AFTER DELETE ON posts_searchentry BEGIN
            INSERT INTO posts_search (posts_search, rowid, terms) VALUES ('delete', old.post_id, old.terms);
        END""",
    ],
    "postgresql": [
        """CREATE FUNCTION posts_grams(text) RETURNS text[]
        LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
            SELECT chars || ARRAY(SELECT a || b FROM unnest(chars, chars[2:]) AS pair(a, b) WHERE b IS NOT NULL)
            FROM string_to_array($1, NULL) AS chars
        $$""",
        "CREATE INDEX posts_search ON posts_searchentry USING gin (posts_grams(terms))",
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER posts_search_insert",
        "DROP TRIGGER posts_search_delete",
        "DROP TABLE posts_search",
    ],
    "postgresql": ["DROP INDEX posts_search", "DROP FUNCTION posts_grams"],
}


def running(statements: dict[str, list[str]]) -> Any:
    def run(apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement)

    return run


class Migration(migrations.Migration):
    dependencies = [("posts", "0003_search")]
    operations = [migrations.RunPython(running(CREATE), running(DROP))]
