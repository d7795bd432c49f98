from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def queue_unchecked_incidents(apps: Any, _: Any) -> None:
    """What the alerts' cursor had yet to reach."""
    cursor = apps.get_model("alerts", "Cursor").objects.values_list("growth", "report").first()
    growth, report = cursor or (0, 0)
    grown = apps.get_model("incidents", "Incident").objects.filter(growth__gt=growth)
    reports = apps.get_model("incidents", "Report").objects
    repeats = reports.filter(id__gt=report, live=True, standing="repeat")
    ids = {*grown.values_list("id", flat=True), *repeats.values_list("incident", flat=True)}
    check = apps.get_model("incidents", "AlertCheck")
    check.objects.bulk_create(check(incident_id=id) for id in sorted(ids))


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0004_plain_names"),
        ("incidents", "0003_plain_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("crashes", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="alertcheck",
            name="incident",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="incidents.incident",
            ),
        ),
        migrations.RunPython(queue_unchecked_incidents),
        migrations.RemoveIndex(
            model_name="incident",
            name="incident_growth",
        ),
        migrations.RemoveField(
            model_name="groupinglock",
            name="growth",
        ),
        migrations.RemoveField(
            model_name="incident",
            name="growth",
        ),
        migrations.AddField(
            model_name="ungrouped",
            name="crashes",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="ungrouped",
            name="lease",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="ungrouped",
            name="leased_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="ungrouped",
            name="queued_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
