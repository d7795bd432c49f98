import pytest

from newsroom.posts.verdicts import give_verdict
from newsroom.rules.models import Change, Phrase, Query


@pytest.fixture
def api(api_for, team_lead):
    return api_for(team_lead)


def test_changes_to_a_query_are_on_record_and_can_be_reverted(api):
    added = api.post("queries/", {"name": "Bears", "source": "熊", "enabled": False}).json()
    address = f"queries/{added['id']}/"
    assert api.patch(address, {"source": "熊 OR クマ"}).json() == added | {"source": "熊 OR クマ"}
    assert api.delete(address).status_code == 204

    history = api.walk("changes/")
    assert [(change["action"], change["user"]) for change in history] == [
        (action, "team_lead") for action in ("removed", "changed", "added")
    ]
    assert api.post(f"changes/{history[0]['id']}/revert/").json()["reverts"] == history[0]["id"]
    assert api.get(address).json()["source"] == "熊 OR クマ"


def test_a_faulty_query_changes_nothing(api):
    query = Query.objects.create(name="Bears", source="熊")
    assert "source" in api.patch(f"queries/{query.pk}/", {"source": "(熊"}).json()["fields"]
    assert "name" in api.post("queries/", {"name": "Bears", "source": "クマ"}).json()["fields"]
    assert Query.objects.get(name="Bears").source == "熊"
    assert not Change.objects.exists()


def test_phrases_are_added_as_one_change_without_the_bad_ones(api):
    texts = ["Tower99", "ｔｏｗｅｒ９９", "火", 5, "Tower98"]
    outcome = api.post("phrases/", [{"kind": "tv", "text": text} for text in texts] + [None]).json()
    assert [phrase["text"] for phrase in outcome["added"]] == ["Tower99", "Tower98"]
    assert outcome["listed"] == 1
    assert [refused["index"] for refused in outcome["refused"]] == [2, 3, 5]
    assert Change.objects.get().count == 2
    assert api.walk("phrases/", q="ＴＯＷＥＲ9", kind="tv", limit=1) == outcome["added"][::-1]

    address = f"phrases/{outcome['added'][0]['id']}/"
    assert api.patch(address, {"expires_at": "2001-01-01T00:00Z"}).status_code == 400
    assert api.delete(address).status_code == 204
    assert api.get(address).status_code == 404


def test_a_phrase_that_hits_confirmed_leads_must_be_insisted_on(api, make_post, editor):
    give_verdict(make_post("駅前が赤い海みたいに燃えてる", score=0.9), editor, "lead")
    other = Phrase.objects.create(kind="idiom", text="青い海")
    risky = {"kind": "idiom", "text": "赤い海"}
    for answer in (api.post("phrases/", [risky]), api.patch(f"phrases/{other.pk}/", risky)):
        assert "confirm=true" in answer.json()["detail"]
    assert not Change.objects.exists()
    assert api.post("phrases/?confirm=true", [risky]).json()["added"]


def test_a_date_alone_expires_at_the_end_of_that_day(api):
    phrase = {"kind": "tv", "text": "Tower99", "expires_at": "2099-01-31"}
    [added] = api.post("phrases/", [phrase]).json()["added"]
    assert added["expires_at"] == "2099-01-31T23:59:59+09:00"
