from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0002_starter_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="crashes",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="lease",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="change",
            name="leased_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
