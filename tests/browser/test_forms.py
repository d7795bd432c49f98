"""Forms on a slow or broken network."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_incidents import add_leads


@pytest.fixture(scope="module")
def incident(desk):
    add_leads(desk, "中野区で火事")


@pytest.fixture
def page(incident, page_for):
    page = page_for("editor", "/incidents/")
    while not page.locator(".incident").count():
        page.reload()
    page.locator(".incident a").first.click()
    return page


def lose_next_answer(page, pattern):
    def lose(route):
        route.fetch(max_redirects=0)
        route.abort()

    page.route(pattern, lose, times=1)


def test_a_note_is_stored_once_unless_it_is_typed_again(page):
    field, button = page.locator("[name=text]"), page.locator("form:has([name=text]) button")
    notes = page.locator("li", has_text="消防に確認")
    field.fill("消防に確認\n二行目")
    lose_next_answer(page, "**/note/")
    button.click()
    expect(page.locator(".not-saved")).to_be_visible()
    expect(field).to_have_value("消防に確認\n二行目")
    button.click()
    expect(field).to_have_value("")
    expect(notes).to_have_count(1)

    field.fill("消防に確認\n二行目")
    button.dblclick()
    expect(field).to_have_value("")
    expect(notes).to_have_count(2)
