"""A new desk hears of incidents in the browser before anyone has set anything."""

from typing import Any

from django.db import migrations


def add_browser_rule(apps: Any, _: Any) -> None:
    destinations = apps.get_model("alerts", "Destination").objects
    rules = apps.get_model("alerts", "AlertRule").objects
    rule = rules.create(name="Two witnesses, or a life at risk")
    rule.destinations.add(destinations.create(kind="browser", name="Browser"))
    apps.get_model("alerts", "Cursor").objects.create(pk=1)


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial")]
    operations = [migrations.RunPython(add_browser_rule, migrations.RunPython.noop)]
