import pytest

from classifier.text.query import starter_queries
from newsroom.rules.models import Phrase, Query, current_revision
from newsroom.rules.rulebook import load_rulebook

pytestmark = pytest.mark.django_db


def test_a_new_desk_has_the_starters_rules():
    assert dict(Query.objects.values_list("name", "source")) == starter_queries()
    lexicon = load_rulebook().lexicon
    assert [span.kind for span in lexicon.find_phrases("家計が火の車だ")] == ["idiom"]
    assert lexicon.has_incident_word("火事")


@pytest.mark.parametrize(
    "edit",
    [
        lambda: Query.objects.create(name="Bears", source="熊"),
        lambda: Query.objects.update(enabled=False),
        lambda: Query.objects.first().delete(),
        lambda: Phrase.objects.bulk_create([Phrase(kind="tv", text="架空の番組")]),
        lambda: Phrase.objects.filter(kind="idiom").delete(),
    ],
)
def test_every_kind_of_edit_raises_the_revision(edit):
    before = current_revision()
    edit()
    assert current_revision() > before


def test_a_broken_or_disabled_query_leaves_the_others_working():
    Query.objects.all().delete()
    Query.objects.create(name="Broken", source="(火事")
    Query.objects.create(name="Off", source="火事", enabled=False)
    working = Query.objects.create(name="On", source="火事")
    assert list(load_rulebook().queries.match("火事だ")) == [working.pk]
