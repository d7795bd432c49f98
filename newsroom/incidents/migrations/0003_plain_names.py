"""Plain names in the code. The tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("incidents", "0002_merged_index")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("report", "family", "original_post_id"),
                migrations.AlterField(
                    "report",
                    "original_post_id",
                    models.BigIntegerField(db_column="family", db_index=True),
                ),
                migrations.RenameField("report", "voice", "author_hash"),
                migrations.AlterField(
                    "report",
                    "author_hash",
                    models.BigIntegerField(db_column="voice", null=True, blank=True),
                ),
                migrations.RenameField("report", "gist", "placement_hash"),
                migrations.AlterField(
                    "report", "placement_hash", models.BigIntegerField(db_column="gist")
                ),
                migrations.RenameField("contact", "voice", "author_hash"),
                migrations.AlterField(
                    "contact",
                    "author_hash",
                    models.BigIntegerField(db_column="voice", null=True, blank=True, db_index=True),
                ),
                migrations.RenameModel("Turn", "GroupingLock"),
                migrations.AlterModelTable("groupinglock", "incidents_turn"),
            ]
        )
    ]
