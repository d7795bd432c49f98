"""Posts that differ in a hashtag, which may name a place, stop being copies of each other."""

import hashlib
import re
import unicodedata
from typing import Any

from django.db import migrations
from django.db.models import Q

BATCH_SIZE = 2_000
LINK_OR_HASHTAG = re.compile(r"https?://[!-~]+|#(\w+)")
PLACELESS_TAG = re.compile(
    "(?:拡散|希望|お願い|します|rt|sos|至急|緊急|速報|救助|地震|火事|火災|事故)+"
)


def with_hashtags(key: int, text: str) -> int:
    found = LINK_OR_HASHTAG.findall(unicodedata.normalize("NFKC", text).lower())
    if not (tags := {tag for tag in found if tag and not PLACELESS_TAG.fullmatch(tag)}):
        return key
    basis = " ".join([str(key), *sorted(tags)])
    return int.from_bytes(hashlib.blake2b(basis.encode(), digest_size=8).digest(), signed=True)


def add_hashtags(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    posts = apps.get_model("posts", "Post").objects.using(connection.alias)
    tagged = posts.filter(Q(text__contains="#") | Q(text__contains="＃")).order_by("id")
    rows, last = tagged.values_list("id", "copy_key", "text"), 0
    while batch := list(rows.filter(id__gt=last)[:BATCH_SIZE]):
        keys = [(with_hashtags(key, text), id) for id, key, text in batch]
        with connection.cursor() as cursor:
            cursor.executemany("UPDATE posts_post SET copy_key = %s WHERE id = %s", keys)
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("posts", "0013_prioritise_stored_posts")]
    operations = [migrations.RunPython(add_hashtags, migrations.RunPython.noop)]
