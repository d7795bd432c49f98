"""A new desk's first rule alerts for news and above. A desk in use keeps its rules."""

from typing import Any

from django.conf import settings
from django.db import migrations


def alert_for_news(apps: Any, _: Any) -> None:
    signs_of_use = (settings.AUTH_USER_MODEL, "posts.Post")
    if not any(apps.get_model(name).objects.exists() for name in signs_of_use):
        rules = apps.get_model("alerts", "AlertRule").objects
        rules.filter(name="Two witnesses, or a life at risk").update(
            name="News, or a life at risk", min_importance="news", min_witnesses=1
        )


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0006_grades"),
        ("posts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    operations = [migrations.RunPython(alert_for_news, migrations.RunPython.noop)]
