"""Gives stored reports and incidents their new columns. The next recount of each refines them."""

from typing import Any

from django.db import migrations
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, Value, When

GRADES = ["routine", "notable", "news", "urgent"]
FIRST_HAND = ["witness", "repeat"]
DAMAGE_TAGS = 10
HOURS_PER_GRADE, MORE_SCORE_HOURS = 60, 5
BATCH_SIZE = 1_000


def fill_reports(apps: Any, schema_editor: Any) -> None:
    Report, Post = apps.get_model("incidents", "Report"), apps.get_model("posts", "Post")
    tier = _grade(0) + _if(Q(life_at_risk=True), 4) + _if(Q(claim="witness"), 8)
    priority = Post.objects.filter(pk=OuterRef("post")).values("priority")
    Report.objects.update(merit=10.0 * tier + Subquery(priority))
    Report.objects.filter(post__uncorrected__isnull=False).update(corrected=True)

    rows, last = Report.objects.order_by("id").values_list("id", "post__places"), 0
    while batch := list(rows.filter(id__gt=last)[:BATCH_SIZE]):
        last = batch[-1][0]
        by_place: dict[tuple[Any, ...], list[int]] = {}
        for id, places in batch:
            if place := next((place for place in places if place.get("prefecture")), None):
                point = place.get("lat"), place.get("lon")
                key = (place["prefecture"], place.get("municipality", ""), *point)
                by_place.setdefault(key, []).append(id)
        for key, ids in by_place.items():
            columns = dict(zip(("prefecture", "municipality", "lat", "lon"), key, strict=True))
            Report.objects.filter(id__in=ids).update(**columns)


def fill_incidents(apps: Any, schema_editor: Any) -> None:
    Incident, Report = (apps.get_model("incidents", name) for name in ("Incident", "Report"))
    incidents = Incident.objects.all()
    reports = Report.objects.filter(incident=OuterRef("pk"))
    accounts = reports.filter(standing__in=FIRST_HAND)
    for field, values in (("importance", GRADES), ("harm", ["hurt", "in_danger"])):
        for value in values:
            said = accounts.filter(score__gt=0, **{field: value})
            incidents.filter(Exists(said)).update(**{field: value})
    incidents.filter(life_at_risk=True).update(importance="urgent")
    for bit in (1 << position for position in range(DAMAGE_TAGS)):
        tagged = accounts.alias(tag=F("damage").bitand(bit)).filter(tag=bit)
        incidents.filter(Exists(tagged)).update(damage=F("damage") + bit)

    best = reports.filter(standing__in=[*FIRST_HAND, "news", "official"]).order_by("-merit", "at")
    incidents.update(
        grew_at=F("active_at"),
        best_post=Subquery(best.values("post")[:1]),
        rank=F("rank") + HOURS_PER_GRADE * _grade(1) + MORE_SCORE_HOURS * F("score"),
    )
    incidents.filter(status__in=["confirmed", "reported"], place__gt="").update(
        place_confirmed=True
    )
    incidents.filter(status="reported").update(reported_at=F("active_at"))


def _grade(ungraded: int) -> Case:
    grades = (When(importance=name, then=grade) for grade, name in enumerate(GRADES))
    return Case(*grades, default=Value(ungraded))


def _if(condition: Q, amount: int) -> Case:
    return Case(When(condition, then=amount), default=Value(0))


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0008_importance_and_disasters"),
        ("posts", "0017_respell_search_entries"),
    ]

    operations = [migrations.RunPython(fill_reports), migrations.RunPython(fill_incidents)]
