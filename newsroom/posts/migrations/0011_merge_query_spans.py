"""Shortens stored span lists, which could reach tens of megabytes and slow every list page."""

import re
from typing import Any

from django.db import migrations
from django.db.models import TextField
from django.db.models.functions import Cast, Length

LONG = 10_000  # characters of JSON
MAX_SPANS = 200
MAX_PHRASES = 100  # of each kind


def merged(spans_json: str) -> list[list[int]]:
    """The spans were stored sorted. Decoding them all at once could take half a gigabyte."""
    spans: list[list[int]] = []
    for match in re.finditer(r"(\d+),\s*(\d+)", spans_json):
        start, end = int(match[1]), int(match[2])
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        elif len(spans) < MAX_SPANS:
            spans.append([start, end])
        else:
            break
    return spans


def shorten_span_lists(apps: Any, schema_editor: Any) -> None:
    posts = apps.get_model("posts", "Post").objects.using(schema_editor.connection.alias)

    def ids_with_long(column: str) -> list[int]:
        sized = posts.alias(size=Length(Cast(column, TextField())))
        return list(sized.filter(size__gt=LONG).values_list("id", flat=True))

    for id in ids_with_long("query_spans"):
        post = posts.filter(id=id)
        stored = post.values_list(Cast("query_spans", TextField()), flat=True).get()
        post.update(query_spans=merged(stored))
    for id in ids_with_long("phrases"):
        post = posts.filter(id=id)
        by_kind: dict[str, list[Any]] = {}
        for phrase in post.values_list("phrases", flat=True).get():
            by_kind.setdefault(phrase[0], []).append(phrase)
        kept = [phrase for phrases in by_kind.values() for phrase in phrases[:MAX_PHRASES]]
        post.update(phrases=sorted(kept, key=lambda phrase: phrase[1]))


class Migration(migrations.Migration):
    dependencies = [("posts", "0010_rejudge_lives_at_risk")]
    operations = [migrations.RunPython(shorten_span_lists, migrations.RunPython.noop)]
