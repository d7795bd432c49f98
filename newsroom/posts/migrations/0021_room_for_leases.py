"""PostgreSQL leaves room beside each new post for the copy that leasing it makes.

A copy on the same page needs no new entry in any index.
"""

from typing import Any

from django.db import migrations


def altering(change: str) -> Any:
    def run(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(f"ALTER TABLE posts_post {change}")

    return run


class Migration(migrations.Migration):
    dependencies = [("posts", "0020_numeric_search_grams")]
    operations = [
        migrations.RunPython(altering("SET (fillfactor = 45)"), altering("RESET (fillfactor)"))
    ]
