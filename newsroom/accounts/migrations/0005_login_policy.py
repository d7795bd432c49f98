from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_remove_shared_key"),
    ]

    operations = [
        migrations.CreateModel(
            name="LoginPolicy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "requires_second_factor",
                    models.BooleanField(
                        default=False,
                        help_text="Everyone who has a password and no second factor must set one up at once.",
                        verbose_name="require a second factor",
                    ),
                ),
            ],
            options={
                "verbose_name": "login policy",
                "verbose_name_plural": "login policy",
            },
        ),
    ]
