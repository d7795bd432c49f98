"""Plain names in the code. The tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alerts", "0003_outages")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("alert", "last_account", "last_report"),
                migrations.AlterField(
                    "alert", "last_report", models.BigIntegerField(db_column="last_account")
                ),
            ]
        )
    ]
