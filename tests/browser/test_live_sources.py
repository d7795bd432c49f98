from contextlib import closing

from playwright.sync_api import expect

from tests.browser.clock import advance_until
from tests.mock_services.service import TOKEN
from tests.mock_services.x import MockX
from tests.running_desk import eventually

FIRE = "いま隣のビルが火事で黒い煙がすごい、消防車が何台も来てる"


def test_one_click_fills_an_empty_desk_from_bluesky(page_for, desk, desk_bluesky):
    bluesky = desk_bluesky
    page = page_for("admin", "/posts/")
    assert bluesky.requests == []
    page.get_by_role("button", name="Read Bluesky now").click()
    eventually(lambda: bluesky.streams, "the connection")
    bluesky.post(1, FIRE)
    card = page.locator(".card", has_text="消防車が何台も")
    expect(card).to_be_visible()
    bluesky.delete(1)
    advance_until(page, card.is_hidden)

    page.goto(f"{desk.url}/sources/")
    page.get_by_role("region", name="Bluesky").get_by_role("button", name="Pause").click()
    eventually(lambda: not bluesky.streams, "the connection to close")


def test_x_is_set_up_tested_capped_and_lifted(page_for, desk):
    with closing(MockX()) as x:
        page = page_for("admin", "/sources/")
        page.get_by_role("link", name="X filtered stream").click()
        page.fill("[name=address]", x.address)
        page.fill("[name=token]", TOKEN)
        page.fill("[name=daily_cap]", "10")
        page.get_by_role("button", name="Save").click()
        page.get_by_label("Fire", exact=True).check()
        page.select_option("[name=prefecture]", "鳥取県")
        page.get_by_role("button", name="Add to the list").click()
        expect(page.locator("textarea[name=rules]")).to_contain_text("米子市")
        page.get_by_role("button", name="Save the rules").click()
        source = page.get_by_role("region", name="X", exact=True)
        source.get_by_role("button", name="Test").click()
        expect(page.locator("main")).to_contain_text("X answered as it should")
        source.get_by_role("button", name="Start reading").click()
        expect(source.locator("header", has_text="Reading")).to_be_visible()
        eventually(lambda: x.streams, "the connection")
        assert "米子市" in x.rules[0]["value"]

        night = page_for("editor", "/posts/")
        for id in range(1, 9):
            x.post(id, f"{FIRE} {id}")
        expect(night.locator("#troubles", has_text="over 80% of its daily cap")).to_be_visible()
        for id in range(9, 11):
            x.post(id, f"{FIRE} {id}")
        expect(night.locator("#troubles", has_text="reached its daily cap")).to_be_visible()
        expect(source.filter(has_text="US$0.06 today")).to_be_visible()
        expect(source.locator("header", has_text="Reading")).to_be_hidden()
        night.get_by_role("button", name="Lift the cap for 6 hours").click()
        expect(source.locator("header", has_text="Reading")).to_be_visible()

        source.get_by_role("link", name="Remove").click()
        page.get_by_role("button", name="Remove").click()
        eventually(lambda: not (x.rules or x.streams), "X to be left as it was found")
    assert "s3cret" not in desk.log
