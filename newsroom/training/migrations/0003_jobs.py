from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0002_sampled_post"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="run",
            name="seen_at",
        ),
        migrations.AddField(
            model_name="run",
            name="lease",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="run",
            name="leased_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
