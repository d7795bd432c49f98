from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0003_plain_names"),
    ]

    operations = [
        migrations.DeleteModel(
            name="Heartbeat",
        ),
        migrations.RemoveField(
            model_name="judgerequest",
            name="taken",
        ),
        migrations.AddField(
            model_name="judgerequest",
            name="crashes",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="judgerequest",
            name="lease",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="judgerequest",
            name="leased_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
