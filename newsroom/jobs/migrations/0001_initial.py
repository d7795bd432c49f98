from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("job", models.CharField(max_length=64)),
                ("part", models.CharField(max_length=32)),
                ("host", models.CharField(max_length=255)),
                ("pid", models.IntegerField()),
                ("seen_at", models.DateTimeField()),
                ("stopped", models.BooleanField(default=False)),
                ("free_bytes", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("job", "host", "pid"), name="one_heartbeat")
                ],
            },
        ),
        migrations.CreateModel(
            name="SetAsideItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("queue", models.CharField(max_length=32)),
                ("item", models.BigIntegerField()),
                ("error", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("queue", "item"), name="set_aside_once")
                ],
            },
        ),
    ]
