"""Adding and reading RSS and Atom feeds."""

from contextlib import closing
from email.utils import format_datetime

import pytest

from newsroom.posts.models import Post
from newsroom.sources.live import client
from newsroom.sources.live.readers import try_source
from newsroom.sources.models import Source
from tests.jma_bulletins import BOMB, ago
from tests.mock_services.documents import MockSite
from tests.page_forms import form_values

FIRE, OUT = "川口市で建物火災", "川口市の建物火災は鎮火"


def rss(*items):
    listed = "".join(
        f"<item><guid>{id}</guid><title>{title}</title><pubDate>{format_datetime(at)}</pubDate></item>"
        for id, title, at in items
    )
    return f'<rss version="2.0"><channel>{listed}</channel></rss>'


@pytest.fixture
def service():
    with closing(MockSite()) as mock:
        mock.files["/rss"] = rss((1, FIRE, ago(5)))
        yield mock


@pytest.fixture
def source(db, service):
    return Source.objects.create(
        kind="official-feed",
        name="市消防局",
        address=f"{service.url}/rss",
        allow_private=True,
        japanese_only=False,
        enabled=True,
    )


def test_it_stores_new_items_once_follows_edits_and_asks_conditionally(run, service, texts):
    at = ago(5)
    service.files["/rss"] = rss((1, FIRE, at), (0, "先月の火災", ago(50_000)))

    @run
    def story():
        yield lambda: texts() and service.unchanged
        service.files["/rss"] = rss((2, "救助出動", ago(1)), (1, OUT, at))
        yield lambda: len(texts()) == 2 and OUT in texts()

    assert service.sent == ["/rss", "/rss"]
    assert set(Post.objects.values_list("network", "author")) == {("official-feed", "市消防局")}


@pytest.mark.parametrize(
    ("fault", "problem", "wait"),
    [
        (404, "wrong_address", 320),
        (429, "rate_limited", 60),
        (500, "server_error", 5),
        ("stall", "stalled", 1),
        ('<rss version="2.0"><channel><item><title>川口', "unreadable", 5),
        (BOMB, "unreadable", 5),
        ("<html><p>ようこそ</p></html>", "wrong_address", 320),
        (" " * 3 * 2**20, "server_error", 5),
    ],
    ids=lambda value: str(value)[:12],
)
def test_it_backs_off_from_a_failing_feed_and_loses_nothing(
    run, service, state, texts, waits, monkeypatch, fault, problem, wait
):
    whole = service.files["/rss"]
    if fault == "stall":
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1)
        service.stalled.add("/rss")
    elif isinstance(fault, int):
        service.refuse("/rss", fault)
    else:
        service.files["/rss"] = fault

    @run
    def story():
        yield lambda: state().problem == problem
        service.files["/rss"] = whole
        yield texts

    assert (texts(), waits[0]) == ([FIRE], wait)


def test_it_follows_redirects_but_not_for_ever(service, source):
    service.refuse("/rss", 301, {"Location": "/rss"}, times=5)
    assert try_source(source) is None
    service.refuse("/rss", 302, {"Location": "/rss"}, times=6)
    assert try_source(source).problem == "wrong_address"


def test_without_an_admins_leave_our_own_mock_is_never_asked(service, source):
    source.allow_private = False
    assert try_source(source).problem == "private"
    assert not service.requests


def test_a_team_lead_adds_a_feed_but_only_an_admin_a_private_one(team_lead, admin, client_for):
    def add(user, name, address):
        typed = {"name": name, "address": address, "allow_private": "on"}
        return client_for(user).post("/sources/feeds/add/news-feed/", typed)

    assert "only an admin can allow" in add(team_lead, "社内", "http://localhost/rss").text
    add(team_lead, "新聞", "news.test/rss?area=22#top")
    add(admin, "社内", "http://localhost/rss")
    assert set(Source.objects.values_list("address", "allow_private", "enabled")) == {
        ("https://news.test/rss?area=22", False, False),
        ("http://localhost/rss", True, False),
    }


def test_an_admins_leave_ends_when_a_team_lead_changes_the_address(source, team_lead, client_for):
    browser, page = client_for(team_lead), f"/sources/feeds/{source.pk}/"

    def allowed_after(**typed):
        browser.post(page, form_values(browser, page) | typed)
        return Source.objects.values_list("address", "allow_private").get()

    assert allowed_after() == (source.address, True)
    assert allowed_after(address="https://wiki.test/") == ("https://wiki.test/", False)


def test_a_team_lead_removes_feeds_and_no_other_source(source, team_lead, client_for):
    other = Source.objects.create(kind="bluesky", name="Bluesky")
    for each in (source, other):
        client_for(team_lead).post(f"/sources/feeds/{each.pk}/remove/")
    assert list(Source.objects.all()) == [other]
