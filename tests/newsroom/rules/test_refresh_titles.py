from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from newsroom.rules.changes import remove_rules, save_rule
from newsroom.rules.models import Change, Phrase, current_revision
from tests.mock_wikidata import Reply, mock_wikidata

pytestmark = pytest.mark.django_db
SERIES, FILM = "Q5398426", "Q11424"


def refresh(titles, first=()):
    output = StringIO()
    with mock_wikidata(titles, first) as service:
        options = {"endpoint": service.url, "contact": "https://example.com/desk"}
        call_command("refresh_titles", **options, stdout=output, stderr=StringIO())
    return output.getvalue().strip()


def listed():
    return set(Phrase.objects.values_list("kind", "text"))


def test_it_adds_new_titles_and_tells_the_workers():
    before, revision = listed(), current_revision()
    assert (
        refresh({SERIES: ["櫓の番人 (テレビドラマ)"], FILM: ["半鐘の夜"]}) == "2 fetched, 2 added"
    )
    assert listed() == before | {("tv", "櫓の番人"), ("virtual", "半鐘の夜")}
    assert current_revision() > revision
    assert Change.objects.get().count == 2


def test_it_leaves_alone_what_team_leads_changed(team_lead):
    titles = {SERIES: ["櫓の番人", "半鐘の夜", "夜回り日記", "ひよっこ", "ＴＯＷＥＲ９９"]}
    remove_rules(Phrase.objects.filter(text="ひよっこ"), team_lead)
    Phrase.objects.create(kind="virtual", text="Tower99")
    Phrase.objects.create(kind="tv", text="今夜だけの特番")
    assert refresh(titles) == "5 fetched, 3 added"

    remove_rules(Phrase.objects.filter(text__in=["櫓の番人", "Tower99"]), team_lead)
    moved, renamed = Phrase.objects.get(text="半鐘の夜"), Phrase.objects.get(text="夜回り日記")
    moved.kind, renamed.text = "virtual", "夜回り日記2"
    save_rule(moved, team_lead)
    save_rule(renamed, team_lead)
    before, revision = listed(), current_revision()
    assert refresh(titles) == "5 fetched, 0 added"
    assert (listed(), current_revision()) == (before, revision)


def test_a_failure_halfway_changes_nothing():
    before = listed()
    first_class = Reply(200, '{"results": {"bindings": [{"title": {"value": "櫓の番人"}}]}}')
    with pytest.raises(CommandError, match="HTTP 500"):
        refresh({}, first=[first_class, Reply(500)])
    assert listed() == before
    assert refresh({SERIES: ["櫓の番人"]}) == "1 fetched, 1 added"
