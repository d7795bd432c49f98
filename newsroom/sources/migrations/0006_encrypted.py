from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0005_jobs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="token",
            field=models.TextField(blank=True, max_length=1000, verbose_name="token"),
        ),
    ]
