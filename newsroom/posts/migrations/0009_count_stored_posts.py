"""Fills HourlyCount from the posts and verdicts that were stored before it existed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import migrations
from django.db.models import Case, Count, Value, When
from django.utils import timezone

BATCH_SIZE = 10_000
BAND_FLOORS = (0.1, 0.01, 0.0)
ARCHIVE = "(archive)"

Key = tuple[str, int, str]  # kind, hour, key


def count(apps: Any, editor: Any) -> None:
    posts, annotations, hourly = (
        apps.get_model("posts", name).objects.using(editor.connection.alias)
        for name in ("Post", "Annotation", "HourlyCount")
    )
    in_force = annotations.exclude(verdict="").filter(undone_by__undoes__isnull=True)
    counts: Counter[Key] = Counter()
    ids, last = posts.order_by("id").values_list("id", flat=True), 0
    while batch := list(ids.filter(id__gt=last)[:BATCH_SIZE]):
        first, last = batch[0], batch[-1]
        some = posts.filter(id__range=(first, last))
        counts.update(post_counts(some))
        counts.update(verdict_counts(some, in_force.filter(post__id__range=(first, last))))
    hourly.all().delete()
    hourly.bulk_create(
        hourly.model(kind=kind, hour=hour, key=key, posts=number, merged=True)
        for (kind, hour, key), number in counts.items()
    )


def local_hour(time: datetime, **other: Any) -> int:
    local = time.astimezone(timezone.get_default_timezone())
    return int(local.replace(minute=0, second=0, microsecond=0, **other).timestamp())


def post_counts(posts: Any) -> Counter[Key]:
    counts: Counter[Key] = Counter()
    band = Case(*(When(score__gte=floor, then=Value(str(floor))) for floor in BAND_FLOORS))
    groups = posts.values_list("received_at", "lead", "category", band).annotate(Count("id"))
    for received_at, lead, category, floor, number in groups:
        hour = local_hour(received_at)
        counts["received", hour, ""] += number
        if floor:
            counts[("flagged", hour, category) if lead else ("unflagged", hour, floor)] += number
    matches = posts.values_list("received_at", "query_matches__query").annotate(Count("id"))
    for received_at, query, number in matches:
        if query:
            counts["matched", local_hour(received_at), str(query)] += number
    return counts


def verdict_counts(posts: Any, in_force: Any) -> Iterator[Key]:
    columns = ("id", "post", "created_at", "verdict", "category", "model_lead", "ruling")
    verdicts, queries = defaultdict(list), defaultdict(list)
    for each in in_force.order_by("id").values_list(*columns, "editor__username", named=True):
        verdicts[each.post].append(each)
    judged = posts.filter(id__in=in_force.values("post"))
    for post, query in judged.values_list("id", "query_matches__query"):
        queries[post].append(str(query or ""))

    for post, received_at, category in judged.values_list("id", "received_at", "category"):
        times = [each.created_at for each in verdicts[post] if each.editor__username != ARCHIVE]
        if not times:
            continue
        first = min(times)
        minutes = f"{round(max((first - received_at).total_seconds(), 0) / 60, 1):.2g}"
        yield "waited", local_hour(first), minutes
        yield "waited_by_day", local_hour(first, hour=0), minutes

        final = settled(verdicts[post])
        if not final or final.editor__username == ARCHIVE or final.verdict == "relay":
            continue
        hour, is_lead = local_hour(final.created_at), final.verdict == "lead"
        if is_lead:
            yield "confirmed", hour, final.category or category
        if final.model_lead:
            yield "checked", hour, final.verdict
        for key in queries[post]:
            yield "query_leads" if is_lead else "query_noise", hour, key


def settled(verdicts: list[Any]) -> Any:
    """Of each editor's latest verdict: the latest ruling, or else the latest if they all agree."""
    latest = {each.editor__username: each for each in verdicts}.values()
    rulings = [each for each in latest if each.ruling]
    if rulings or len({each.verdict for each in latest}) == 1:
        return max(rulings or latest, key=lambda each: each.id)
    return None


class Migration(migrations.Migration):
    dependencies = [("posts", "0008_counts_and_list_indexes"), ("rules", "0001_initial")]
    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
