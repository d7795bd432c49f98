from typing import Any

from django.db import migrations, models
from django.utils import timezone


def keep_the_weekday(apps: Any, schema_editor: Any) -> None:
    for schedule in apps.get_model("training", "Schedule").objects.filter(every=7):
        if schedule.due_at:
            schedule.weekday = timezone.localtime(schedule.due_at).weekday()
            schedule.save()


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0003_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="schedule",
            name="weekday",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "Monday"),
                    (1, "Tuesday"),
                    (2, "Wednesday"),
                    (3, "Thursday"),
                    (4, "Friday"),
                    (5, "Saturday"),
                    (6, "Sunday"),
                ],
                default=0,
                help_text="For a weekly schedule.",
                verbose_name="on the day",
            ),
        ),
        migrations.RunPython(keep_the_weekday, migrations.RunPython.noop),
    ]
