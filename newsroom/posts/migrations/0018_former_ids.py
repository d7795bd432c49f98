"""Marks the posts whose ids were chosen before links were read: see `sources.former_ids`."""

import hashlib
from itertools import islice
from typing import Any
from xml.sax.saxutils import unescape

from django.db import migrations, models
from django.db.models import Q


def text_key(text: str) -> int:
    digest = hashlib.blake2b("".join(unescape(text).split()).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def mark_posts(apps: Any, schema_editor: Any) -> None:
    former_id = apps.get_model("posts", "FormerId")
    # A sheet with a column named ツイートID had its own numbers taken for X's.
    numbered = Q(network="x", live=False) & ~Q(external_id__regex=r"^[0-9]{8,20}$")
    posts = apps.get_model("posts", "Post").objects.filter(Q(network="other") | numbered)
    rows = posts.filter(deleted_at__isnull=True).values_list("id", "text").iterator()
    while batch := list(islice(rows, 5_000)):
        former_id.objects.bulk_create(
            former_id(post_id=id, text_key=text_key(text)) for id, text in batch
        )
    schema_editor.connection.check_constraints()  # or PostgreSQL refuses to alter the tables


class Migration(migrations.Migration):
    dependencies = [("posts", "0017_respell_search_entries")]

    operations = [
        migrations.CreateModel(
            name="FormerId",
            fields=[
                (
                    "post",
                    models.OneToOneField(
                        on_delete=models.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="posts.post",
                    ),
                ),
                ("text_key", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.RunPython(mark_posts, migrations.RunPython.noop),
    ]
