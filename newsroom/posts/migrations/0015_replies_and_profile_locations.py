from django.db import migrations, models


def add_text_column(name: str, length: int) -> migrations.RunSQL:
    """On SQLite, `AddField` would copy the whole table for each column that has a default."""
    field = models.CharField(blank=True, max_length=length)
    return migrations.RunSQL(
        f"ALTER TABLE posts_post ADD COLUMN \"{name}\" varchar({length}) NOT NULL DEFAULT ''",
        f'ALTER TABLE posts_post DROP COLUMN "{name}"',
        state_operations=[migrations.AddField("post", name, field)],
    )


class Migration(migrations.Migration):
    dependencies = [("posts", "0014_hashtags_in_copy_keys")]
    operations = [
        add_text_column("author_handle", 200),
        add_text_column("author_location", 200),
        add_text_column("reply_to", 500),
    ]
