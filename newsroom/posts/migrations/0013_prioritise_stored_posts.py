"""Gives stored posts a priority from what is known of them, and has the latest judged again."""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F, Max

RESCORE = 4
# Plain noise, which is nearly every post, keeps a priority and a rank of 0.
PRIORITISE = """
UPDATE posts_post SET priority = {priority}, "rank" = {posted} + 8 * ln({priority}) / ln(2)
WHERE score IS NOT NULL AND (lead OR life_at_risk OR verdict = 'relay' OR score >= 0.01)
"""
PRIORITY = """
CASE WHEN life_at_risk THEN 4 ELSE
    CASE WHEN lead THEN 0.8 + 0.2 * score WHEN verdict = 'relay' THEN 0.6 ELSE score END
    * CASE WHEN category IN ('fire', 'crime') THEN 3 WHEN category IN ('quake', 'rail') THEN 1 ELSE 2 END
END
"""
# In hours since 1970, and within the day before the post was received.
POSTED = {
    "sqlite": "24 * (min(max(julianday(created_at), julianday(received_at) - 1), julianday(received_at)) - 2440587.5)",
    "postgresql": "extract(epoch FROM least(greatest(created_at, received_at - interval '24 hours'), received_at)) / 3600",
}


def prioritise(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    posts = apps.get_model("posts", "Post").objects.using(connection.alias)
    posts.filter(lane__isnull=False).update(lane=F("lane") + 1)  # lane 0 is now for pleas
    schema_editor.execute(PRIORITISE.format(priority=PRIORITY, posted=POSTED[connection.vendor]))
    if latest := posts.aggregate(latest=Max("received_at"))["latest"]:
        recent = posts.filter(received_at__gte=latest - timedelta(days=1), priority__gt=0)
        recent.filter(lane__isnull=True).update(lane=RESCORE)


class Migration(migrations.Migration):
    dependencies = [("posts", "0012_grades")]
    operations = [migrations.RunPython(prioritise, migrations.RunPython.noop)]
