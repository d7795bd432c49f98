"""Plain names in the code. The tables and columns keep theirs."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("scoring", "0002_question")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Question", "JudgeRequest"),
                migrations.AlterModelTable("judgerequest", "scoring_question"),
            ]
        )
    ]
