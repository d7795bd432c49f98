from itertools import pairwise
from typing import Any

from django.db import migrations, models


def mark_past_roll_backs(apps: Any, schema_editor: Any) -> None:
    """A promotion names the activation before it as `previous`; a roll-back names an older one."""
    activations = apps.get_model("versions", "Activation").objects
    for left, following in pairwise(list(activations.select_related("previous").order_by("id"))):
        returned = left.previous and left.previous.version_id == following.version_id
        if returned and following.previous_id != left.pk:
            activations.filter(pk=left.pk).update(rolled_back=True)


class Migration(migrations.Migration):
    dependencies = [
        ("versions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="activation",
            name="rolled_back",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(mark_past_roll_backs, migrations.RunPython.noop),
    ]
