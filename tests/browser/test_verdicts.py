import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module", autouse=True)
def posts(desk):
    desk.ingest(*(f"{number}番線で人身事故、電車が止まってる" for number in range(12)))
    desk.wait_until_scored()


def pressed(card):
    return card.get_by_role("button", pressed=True)


def test_keys_judge_move_on_and_undo(page_for):
    page = page_for("editor")
    first, second = page.locator(".card").nth(0), page.locator(".card").nth(1)
    page.keyboard.press("3")
    page.keyboard.press("4")
    expect(pressed(first)).to_have_text("Noise")
    expect(pressed(second)).to_have_text("Not for us")
    page.keyboard.press("u")
    expect(pressed(second)).to_have_count(0)
    expect(second).to_have_attribute("aria-current", "true")
    expect(pressed(first)).to_have_text("Noise")


def test_a_verdict_that_did_not_save_says_so_and_can_be_given_again(page_for):
    page = page_for("colleague")
    card = page.locator(".card").nth(2)
    page.context.set_offline(True)
    card.get_by_role("button", name="Relay").click()
    expect(card.get_by_text("Not saved")).to_be_visible()
    expect(page.get_by_text("The server is not answering")).to_be_visible()
    page.context.set_offline(False)
    card.get_by_role("button", name="Relay").click()
    expect(pressed(card)).to_have_text("Relay")
    expect(card.get_by_text("Not saved")).to_be_hidden()

    page.context.clear_cookies(name="hinomi_session")
    card.get_by_role("button", name="Noise").click()
    expect(card.get_by_text("Not saved")).to_be_visible()
    expect(page.get_by_text("You have been logged out")).to_be_visible()


def test_new_posts_do_not_move_the_card_under_the_pointer(desk, page_for):
    desk.ingest("今日の昼ごはんはカレー", "宿題がおわらない")
    desk.wait_until_scored()
    page = page_for("team_lead", "/?show=all")
    count = page.locator(".card").count()
    card = page.locator("#" + page.locator(".card").last.get_attribute("id"))
    card.get_by_role("button", name="Noise").hover()
    top = card.bounding_box()["y"]
    desk.ingest("地震だ、かなり揺れてる")
    expect(page.locator(".card")).to_have_count(count + 1)
    assert card.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_it_fits_a_phone(page_for):
    page = page_for("admin", viewport={"width": 360, "height": 740})
    expect(page.locator(".card").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
