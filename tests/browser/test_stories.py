"""A story key acts on the story that the editor chose, or on none, and is stored once."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.network import answers_lost
from tests.browser.test_keys import press
from tests.running_desk import eventually

TEXTS = {  # for each test a category, with a story in each town. They are listed in this order
    "fire": ["中野区で火事", "札幌市で火事", "那覇市で火事", "高知市で火事"],
    "crime": ["金沢市で強盗", "熊本市で強盗", "秋田市で強盗"],
}
STATUSES = "SELECT place, status FROM incidents_incident WHERE status <> 'new' AND category = ?"


@pytest.fixture(scope="module")
def stories(desk):
    desk.python(
        "from django.db import transaction\n"
        "from tests.incident_posts import arrive\n"
        f"gone = '{desk.url}/static/gone.png'\n"
        "with transaction.atomic():\n"
        f"  for category, texts in {TEXTS!r}.items():\n"
        "    for at, text in enumerate(texts): arrive([text], category, ago=20 * at, picture=gone)"
    )
    count = "SELECT count(*) FROM incidents_incident WHERE posts > 0"
    eventually(lambda: desk.sql(count) == [(7,)], "the grouping")


@pytest.fixture
def queue(desk, stories, page_for):
    def open_queue(username, category):
        page = page_for(username, f"/incidents/?category={category}")
        expect_chosen(page, TEXTS[category][0])
        return page

    def expect_statuses(category, **expected):
        eventually(lambda: dict(desk.sql(STATUSES, category)) == expected, f"{expected}")

    return SimpleNamespace(open=open_queue, expect=expect_statuses)


def expect_chosen(page, town):
    expect(page.locator("#story-pane:not([inert]) .card[aria-current]")).to_contain_text(town)


def test_keys_clear_the_queue_and_undo_in_order(desk, queue):
    page = queue.open("editor", "fire")
    expect(page.locator(".incident[data-unseen]")).to_have_count(3)
    expect(page.locator(".gallery").get_by_text("Picture unavailable")).to_be_visible()
    page.get_by_label("Note", exact=True).fill("書きかけ")
    press(page, ["Escape", "j"])
    expect_chosen(page, "札幌市")
    press(page, "1y")
    queue.expect("fire", 札幌市="checking")
    assert desk.sql("SELECT verdict FROM posts_annotation") == [("lead",)]

    page.reload()
    expect_chosen(page, "那覇市")
    press(page, "eeee")  # two more than there are below
    expect(page.locator(".incident:visible")).to_have_count(1)
    queue.expect("fire", 札幌市="checking", 那覇市="dismissed", 高知市="dismissed")
    press(page, "u")
    expect_chosen(page, "高知市")
    queue.expect("fire", 札幌市="checking", 那覇市="dismissed")

    press(page, "k")
    expect_chosen(page, "中野区")
    expect(page.get_by_label("Note", exact=True)).to_have_value("書きかけ")
    press(page, "ae")
    expect(page.get_by_text("No story is waiting")).to_be_visible()
    assert len(desk.sql("SELECT 1 FROM posts_annotation")) == 1


def test_a_colleague_and_a_lost_answer_never_move_a_key_to_another_story(desk, queue):
    mine, theirs = queue.open("editor", "crime"), queue.open("colleague", "crime")
    press(theirs, "y")
    expect(mine.locator("#summary")).to_contain_text("colleague")
    expect(mine.locator(".incident[data-left]")).to_have_count(1)
    press(mine, "y")
    expect(mine.locator("#toast")).to_contain_text("colleague has taken this")
    expect_chosen(mine, "熊本市")

    with answers_lost(mine):
        mine.get_by_role("button", name="Dismiss", exact=True).dblclick()
        expect(mine.locator(".incident[data-unsaved]")).to_contain_text("熊本市")
    press(mine, "t")
    expect(mine.locator("#toast")).to_contain_text("Dismissed")
    queue.expect("crime", 金沢市="checking", 熊本市="dismissed")
    logged = "SELECT 1 FROM incidents_note n JOIN incidents_incident i ON i.id = n.incident_id"
    assert len(desk.sql(f"{logged} WHERE i.category = 'crime'")) == 2
