"""A life at risk now ranks first, so marks that the model did not bear out are judged again."""

from typing import Any

from django.db import migrations
from django.db.models import Q

RESCORE = 3


def queue_again(apps: Any, schema_editor: Any) -> None:
    posts = apps.get_model("posts", "Post").objects.using(schema_editor.connection.alias)
    marked = posts.filter(life_at_risk=True, lane__isnull=True, deleted_at__isnull=True)
    marked.filter(Q(lead=False) | Q(verdict="relay")).update(lane=RESCORE)


class Migration(migrations.Migration):
    dependencies = [("posts", "0009_count_stored_posts")]
    operations = [migrations.RunPython(queue_again, migrations.RunPython.noop)]
