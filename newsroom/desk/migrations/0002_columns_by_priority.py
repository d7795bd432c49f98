"""Saved columns that were in the desk's default order follow it from score to priority."""

from typing import Any

from django.db import migrations


def order_by_priority(apps: Any, schema_editor: Any) -> None:
    columns = apps.get_model("desk", "Column").objects.using(schema_editor.connection.alias)
    for column in columns.filter(filters__contains="order=score"):
        pairs = column.filters.split("&")
        column.filters = "&".join("order=priority" if p == "order=score" else p for p in pairs)
        column.save()


class Migration(migrations.Migration):
    dependencies = [("desk", "0001_initial")]
    operations = [migrations.RunPython(order_by_priority, migrations.RunPython.noop)]
