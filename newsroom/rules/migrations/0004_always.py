from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0003_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="phrase",
            name="always",
            field=models.BooleanField(default=False, verbose_name="count this title always"),
        ),
    ]
