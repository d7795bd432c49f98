from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0004_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="report",
            name="damage",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="report",
            name="harm",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="report",
            name="importance",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AlterField(
            model_name="incident",
            name="subject",
            field=models.CharField(
                blank=True,
                choices=[
                    ("fire", "Fire"),
                    ("crash", "Road accident"),
                    ("rail", "Rail disruption"),
                    ("crime", "Crime"),
                    ("flood", "Flooding"),
                    ("landslide", "Landslide"),
                    ("storm", "Storm damage"),
                    ("snow", "Snow"),
                    ("quake", "Earthquake"),
                    ("eruption", "Eruption"),
                    ("blackout", "Power cut"),
                    ("water", "Water failure"),
                    ("gas", "Gas failure"),
                    ("network", "Network failure"),
                    ("animal", "Dangerous animal"),
                    ("collapse", "Collapse"),
                    ("rescue", "Rescue"),
                    ("aircraft", "Air accident"),
                    ("ship", "Accident at sea"),
                    ("crowd", "Crowd crush"),
                    ("chemical", "Chemical leak"),
                ],
                max_length=16,
            ),
        ),
    ]
