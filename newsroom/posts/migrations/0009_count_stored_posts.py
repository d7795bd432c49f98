from typing import Any

from django.db import migrations


def count(apps: Any, editor: Any) -> None:
    # It names each column that it reads, so columns that are added later do it no harm.
    from newsroom.posts.counting import rebuild_counts

    rebuild_counts()


class Migration(migrations.Migration):
    dependencies = [("posts", "0008_counts_and_list_indexes"), ("rules", "0001_initial")]
    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
