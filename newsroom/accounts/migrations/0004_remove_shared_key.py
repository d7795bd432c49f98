from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_shared_key"),
    ]

    operations = [
        migrations.DeleteModel(
            name="SharedKey",
        ),
    ]
