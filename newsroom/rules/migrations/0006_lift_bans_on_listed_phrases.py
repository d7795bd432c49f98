from typing import Any

from django.db import migrations


def lift_bans(apps: Any, schema_editor: Any) -> None:
    """Any edit of a phrase used to keep it out of the suggestions."""
    listed = apps.get_model("rules", "Phrase").objects.values("folded")
    apps.get_model("rules", "DeclinedPhrase").objects.filter(folded__in=listed).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("rules", "0005_removed_matches"),
    ]

    operations = [
        migrations.RunPython(lift_bans, migrations.RunPython.noop),
    ]
