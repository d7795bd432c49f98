from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0005_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="alertrule",
            name="damages",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="alertrule",
            name="harms",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="alertrule",
            name="min_importance",
            field=models.CharField(
                blank=True,
                choices=[
                    ("routine", "Routine"),
                    ("notable", "Notable"),
                    ("news", "News"),
                    ("urgent", "Urgent"),
                ],
                max_length=16,
                verbose_name="lowest grade",
            ),
        ),
        migrations.AlterField(
            model_name="alertrule",
            name="any_life_at_risk",
            field=models.BooleanField(
                default=True,
                verbose_name="a life at risk alerts whatever its grade, score and witnesses",
            ),
        ),
    ]
