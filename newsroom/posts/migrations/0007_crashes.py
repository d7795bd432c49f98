from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("posts", "0006_area_and_verification")]

    operations = [
        migrations.AddField(
            model_name="post",
            name="crashes",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
    ]
