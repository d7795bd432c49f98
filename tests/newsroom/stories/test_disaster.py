import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from classifier.signals.places.areas import area_of
from newsroom.incidents import editing
from newsroom.incidents.disasters import open_disaster
from tests.incident_posts import PLEA, incident_of, tell

pytestmark = pytest.mark.both_setups


@pytest.fixture
def posts(db):
    open_disaster("quake", timezone.now(), area_of(["石川県"]))
    news = {"importance": "news"}
    return {
        "felt": tell("金沢市、少し揺れた", "quake", importance="routine"),
        "fire": tell("輪島市の市場から火が出ている", "fire", damage=("fire",), **news),
        "both": tell("珠洲市で家が流されて燃えている", "quake", damage=("fire", "flood"), **news),
        "plea": tell(PLEA.format("輪島市河井町"), "quake"),
    }


@pytest.fixture
def url(posts):
    return incident_of(posts["felt"]).disaster.get_absolute_url()


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


@pytest.fixture
def listed(client, posts):
    def names(address):
        ids = {id for id, _ in client.get(address).context["rows"]}
        return {name for name, post in posts.items() if post.pk in ids}

    return names


def test_every_cell_leads_to_the_posts_that_it_counts(client, url, listed):
    cells = re.findall(r'<td><a [^>]*href="([^"#]*)#posts"[^>]*>(\d+)<', client.get(url).text)
    assert len(cells) == 10
    for address, count in cells:
        assert len(listed(html.unescape(address))) == int(count), address


def test_felt_only_is_hidden_until_it_is_asked_for(client, url, listed):
    assert listed(url) == {"fire", "both", "plea"}
    assert "金沢市" not in client.get(f"{url}towns/").text
    assert listed(f"{url}?felt=on") == {"felt", "fire", "both", "plea"}
    assert "金沢市" in client.get(f"{url}towns/?felt=on").text


def test_search_stays_within_the_disaster_and_names_a_fault(client, url, listed):
    outside = tell("那覇市の市場で火事", "fire", importance="news")
    assert listed(f"{url}?q=市場") == {"fire"}
    assert outside.text not in client.get(f"{url}?q=市場").text
    assert "Words: " in client.get(f"{url}?q=(市場").text
    assert client.get(f"{url}pins/?damage=smoke").status_code == 400


def test_the_rescue_list_has_the_plea_with_its_status_and_owner(client, url, posts, team_lead):
    assert "1 open of 1" in client.get(url).text
    editing.take(incident_of(posts["plea"]), team_lead)
    rescues = client.get(f"{url}rescues/").text
    assert all(each in rescues for each in ("下敷き", "team_lead", 'value="checking" selected'))
    state = re.search(r'data-state="([^"]*)"', rescues)[1]
    client.post("/incidents/triage/", {"action": "reported", "stories": state})
    assert "0 open of 1" in client.get(url).text


def test_pins_show_the_gravest_kind_or_the_one_that_is_chosen(client, url):
    def icons(query=""):
        return [pin["icon"] for pin in client.get(f"{url}pins/{query}").json()["pins"]]

    assert icons() == ["rescue", "fire", "fire"]
    assert icons("?damage=flood") == ["flood"]


def test_its_queries_do_not_grow(client, url):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(url)
        return len(made)

    before = queries()
    tell("七尾市で壁が崩れた", "quake", damage=("building",), importance="news")
    tell("能登町の倉庫が燃えてる", "fire", damage=("fire",), importance="news")
    assert queries() == before
