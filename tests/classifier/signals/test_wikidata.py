import pytest

from classifier.judgement import PhraseKind
from classifier.signals.wikidata import ATTEMPTS, WikidataError, fetch_titles
from tests.mock_wikidata import Reply, mock_wikidata

CONTACT = "desk@example.com"


def test_it_gathers_each_kind_under_the_names_that_people_write():
    titles = {
        "Q5398426": ["相棒 (テレビドラマ)", "江"],
        "Q15416": ["相棒", "あさイチ"],
        "Q11424": ["(500)日のサマー", "長" * 101],
    }
    with mock_wikidata(titles) as service:
        assert fetch_titles(service.url, CONTACT) == {
            PhraseKind.TV: ["あさイチ", "相棒"],
            PhraseKind.VIRTUAL: ["(500)日のサマー"],
        }


def test_it_tries_again_when_told_to_wait():
    with mock_wikidata({"Q5398426": ["相棒"]}, first=[Reply(429, retry_after="0")]) as service:
        assert fetch_titles(service.url, CONTACT)[PhraseKind.TV] == ["相棒"]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Reply(429, retry_after="0")] * ATTEMPTS, "HTTP 429"),
        ([Reply(429, retry_after="86400")], "HTTP 429"),
        ([Reply(500)], "HTTP 500 for television series"),
        ([Reply(200, '{"results": {"bindings": [{"tit')], "cut short"),
        ([Reply(200, "[]")], "unreadable"),
        ([None], "Could not reach"),
    ],
)
def test_a_failure_is_named_and_gives_no_partial_list(replies, message):
    with mock_wikidata({}, first=replies) as service, pytest.raises(WikidataError, match=message):
        fetch_titles(service.url, CONTACT)


@pytest.mark.parametrize("contact", ["", "the desk", "a@example.com\r\nX: y", "デスク@example.com"])
def test_nothing_is_asked_without_a_contact(contact):
    with mock_wikidata({}) as service, pytest.raises(WikidataError, match="--contact"):
        fetch_titles(service.url, contact)
