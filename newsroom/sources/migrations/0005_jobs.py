import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0004_plain_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="queued_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="upload",
            name="crashes",
            field=models.PositiveSmallIntegerField(
                blank=True, db_column="idle_attempts", null=True
            ),
        ),
    ]
