"""Gives a new desk the starter's rules. From then on they are the desk's own to change."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from classifier.signals.lexicon import starter_incident_words, starter_phrases
from classifier.text.query import starter_queries


def seed(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Query, Phrase, Revision = (apps.get_model("rules", n) for n in ("Query", "Phrase", "Revision"))
    lists = {kind.value: texts for kind, texts in starter_phrases().items()}
    lists["incident"] = starter_incident_words()
    Query.objects.bulk_create(
        Query(name=name, source=source) for name, source in starter_queries().items()
    )
    Phrase.objects.bulk_create(
        (Phrase(kind=kind, text=text) for kind, texts in lists.items() for text in texts),
        ignore_conflicts=True,
    )
    Revision.objects.create(pk=1, number=1)


class Migration(migrations.Migration):
    dependencies = [("rules", "0001_initial")]
    operations = [migrations.RunPython(seed, migrations.RunPython.noop)]
