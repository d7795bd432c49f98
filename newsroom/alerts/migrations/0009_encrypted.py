from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0008_history"),
    ]

    operations = [
        migrations.AlterField(
            model_name="destination",
            name="address",
            field=models.TextField(max_length=2000, verbose_name="address"),
        ),
    ]
