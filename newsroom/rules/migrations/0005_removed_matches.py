from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0004_always"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="removed_matches",
            field=models.JSONField(default=dict),
        ),
    ]
