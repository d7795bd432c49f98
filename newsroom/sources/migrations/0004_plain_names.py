"""Plain names in the code. The tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sources", "0003_archive_labels")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("source", "holder", "lease"),
                migrations.AlterField(
                    "source",
                    "lease",
                    models.CharField(db_column="holder", max_length=32, blank=True),
                ),
                migrations.RenameField("source", "held_until", "leased_until"),
                migrations.AlterField(
                    "source",
                    "leased_until",
                    models.DateTimeField(db_column="held_until", null=True, blank=True),
                ),
                migrations.RenameField("upload", "idle_attempts", "crashes"),
                migrations.AlterField(
                    "upload",
                    "crashes",
                    models.PositiveSmallIntegerField(db_column="idle_attempts", default=0),
                ),
            ]
        )
    ]
