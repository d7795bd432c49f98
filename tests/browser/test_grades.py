"""Correcting grades and harms."""

import pytest
from playwright.sync_api import expect

from tests.browser.network import answers_lost


@pytest.fixture(scope="module", autouse=True)
def posts(desk):
    authors = ("keys", "mouse", "offline")
    desk.ingest(*({"author": author, "text": "電車が5分遅れてる"} for author in authors))
    desk.wait_until_scored()


@pytest.fixture
def card_for(page_for):
    def open_card(username, author):
        page = page_for(username, f"/posts/?author={author}&order=newest")
        return page, page.wait_for_selector(".card[aria-current]") and page.locator(".card")

    return open_card


def saved(desk, author):
    rows = desk.sql(
        "SELECT value FROM posts_correction AS c JOIN posts_post AS p ON p.id = c.post_id"
        f" WHERE p.author = '{author}' ORDER BY c.id"
    )
    return [value or "undo" for (value,) in rows]


def test_one_key_corrects_and_a_double_press_is_one_step(desk, card_for):
    (page, card), (_, theirs) = (card_for(name, "keys") for name in ("editor", "colleague"))
    for key in "77dd":
        page.keyboard.press(key)
    expect(card.locator(".byline")).to_contain_text("Life at risk")
    expect(card.locator(".grade")).to_have_text("News")
    expect(theirs.filter(has_text="editor: Someone in danger")).to_be_visible()
    for key in "uu":
        page.keyboard.press(key)
    expect(card.locator(".grade")).to_have_text("Routine")
    assert saved(desk, "keys") == ["news", "in_danger", "undo", "undo"]


def test_double_clicks_make_one_correction_and_undo_it(desk, card_for):
    page, card = card_for("editor", "mouse")
    card.get_by_role("button", name="Grade…").dblclick()
    page.get_by_role("dialog").get_by_role("button", name="Urgent").dblclick()
    expect(card.locator(".grade")).to_have_text("Urgent")
    card.locator(".signals").get_by_role("button", name="Undo").dblclick()
    expect(card.locator(".grade")).to_have_text("Routine")
    assert saved(desk, "mouse") == ["urgent", "undo"]
    expect(card.locator("[aria-pressed=true]")).to_have_count(0)


def test_a_correction_that_failed_outlasts_a_saved_verdict_and_is_retried(desk, card_for):
    page, card = card_for("editor", "offline")
    with answers_lost(page, "/corrections/"):
        page.keyboard.press("8")
        page.keyboard.press("1")
        expect(card.locator("[aria-pressed=true]")).to_have_text("Lead")
        expect(card.get_by_text("Not saved.")).to_be_visible()
    page.keyboard.press("t")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert saved(desk, "offline") == ["urgent"]
