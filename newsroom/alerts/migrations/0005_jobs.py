import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0004_plain_names"),
        ("incidents", "0004_jobs"),  # reads the cursor
    ]

    operations = [
        migrations.DeleteModel(
            name="Cursor",
        ),
        migrations.AddField(
            model_name="destination",
            name="busy_since",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="destination",
            name="lease",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="destination",
            name="leased_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="outage",
            name="subject",
            field=models.CharField(
                choices=[("source", "Source"), ("part", "Part"), ("queue", "Queue")], max_length=16
            ),
        ),
    ]
