"""The editors' flows. Each test has posts of its own, told apart by their author."""

import pytest
from playwright.sync_api import expect

from tests.browser.clock import advance, advance_until
from tests.running_desk import PASSWORD

AUTHORS = ["keys", "bulk", "pair", "offline", "still", "board"]


def reports(author, numbers):
    return [{"author": author, "text": f"{number}番線で人身事故"} for number in numbers]


@pytest.fixture(scope="module", autouse=True)
def posts(desk):
    picture = {"kind": "image", "url": f"{desk.url}/static/img/tower.svg", "preview_url": ""}
    few = [report for author in AUTHORS for report in reports(author, range(3))]
    desk.ingest(*few, *reports("many", range(53)))
    desk.wait_until_scored()
    desk.python(f"Post.objects.filter(author='board').update(sensitive=True, media=[{picture}])")


@pytest.fixture
def list_for(page_for):
    def open_list(username, author, **options):
        page = page_for(username, f"/posts/?author={author}&order=newest", **options)
        page.wait_for_selector(".card[aria-current]")
        return page, [page.locator(f"#{card.get_attribute('id')}") for card in cards(page).all()]

    return open_list


def cards(page):
    return page.locator(".card")


def pressed(card):
    return card.locator("[aria-pressed=true]")


def press_with_ime(page, code, key="Process"):
    event = {"code": code, "key": key, "keyCode": 229, "bubbles": True, "cancelable": True}
    return page.evaluate(
        "event => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', event))", event
    )


def test_keys_judge_move_on_and_undo_even_with_an_ime(list_for):
    page, (first, second, third) = list_for("editor", "keys", paused=True)
    press_with_ime(page, "Digit4")
    for key in "r2c3":  # without waiting for the server
        page.keyboard.press(key)
    expect(third).to_contain_text("Lead (Rail)")
    page.keyboard.press("u")
    expect(pressed(first)).to_have_text("Not for us")
    expect(second).to_contain_text("Noise (Figurative)")
    expect(page.locator("[data-saving]")).to_have_count(0)
    expect(pressed(third)).to_have_count(0)
    expect(third).to_have_attribute("aria-current", "true")

    page.keyboard.press("Shift+Slash")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("1")
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    page.keyboard.press("3")
    expect(third).to_contain_text("Lead (Rail)")
    expect(page.locator("[data-saving]")).to_have_count(0)
    page.keyboard.press("k")  # nothing is selected past the last post
    page.keyboard.press("o")
    expect(page.locator(".history dt")).to_have_count(2)  # the undone one too, but not the 1

    page.wait_for_load_state()  # the page is shown before its scripts listen for keys
    page.keyboard.press("/")
    page.get_by_role("searchbox").fill("身")
    assert press_with_ime(page, "Enter", "Enter") is False  # cancelled, so nothing is submitted
    page.keyboard.press("Enter")
    expect(page.locator(".card .queried", has_text="身").first).to_be_visible()


def test_a_bulk_verdict_is_undone_as_one(list_for):
    page, (first, second, third) = list_for("editor", "bulk", paused=True)
    for key in "xjjx3":
        page.keyboard.press(key)
    expect(pressed(first)).to_have_text("Noise")
    expect(pressed(third)).to_have_text("Noise")
    expect(pressed(second)).to_have_count(0)
    page.keyboard.press("u")
    expect(pressed(page)).to_have_count(0)


def test_someone_working_down_a_list_never_runs_out(page_for):
    page = page_for("editor", "/posts/?author=many", paused=True)
    page.wait_for_selector(".card[aria-current]")
    for key in "a3":
        page.keyboard.press(key)
    expect(page.locator(".card.reviewed")).to_have_count(50)
    expect(page.locator("[data-saving]")).to_have_count(0)
    advance_until(page, lambda: cards(page).count() == 53)
    expect(cards(page).last).not_to_contain_class("reviewed")
    page.keyboard.press("n")
    expect(cards(page)).to_have_count(3)
    page.keyboard.press("u")  # brings back the cards that have left
    expect(page.locator(".card:not(.reviewed)")).to_have_count(53)


def test_two_editors_see_each_other_and_a_team_lead_settles_it(list_for, page_for):
    (mine, [card, below, _]), (theirs, [same, *_]) = (
        list_for(name, "pair") for name in ("editor", "colleague")
    )
    below.hover()
    place = below.bounding_box()
    same.locator(".text").click()
    advance(theirs, 1)
    expect(card.locator(".open")).to_be_visible()
    expect(card.locator(".open")).to_have_text("Open: colleague")
    theirs.keyboard.press("1")
    expect(card.filter(has_text="colleague: Lead")).to_be_visible()
    assert below.bounding_box() == place
    mine.keyboard.press("3")
    expect(same.filter(has_text="Editors disagree")).to_be_visible()

    lead = page_for("team_lead", "/board/")
    expect(lead.locator(".waiting .tag")).to_have_text("1")
    lead.locator(".waiting").click()
    lead.wait_for_selector(".card[aria-current]")
    lead.keyboard.press("2")
    expect(lead.get_by_text("No disagreements")).to_be_visible()
    expect(card.filter(has_text="Ruling: Relay")).to_be_visible()


def test_a_verdict_that_did_not_save_says_so_and_can_be_retried(desk, list_for):
    page, (first, second, _) = list_for("colleague", "offline")
    page.context.set_offline(True)
    first.get_by_role("button", name="Relay").click()
    expect(first.get_by_text("Not saved")).to_be_visible()
    expect(page.get_by_text("The server is not answering")).to_be_visible()
    page.context.set_offline(False)
    first.get_by_role("button", name="Retry").click()
    expect(pressed(first)).to_have_text("Relay")
    expect(first.get_by_text("Not saved")).to_be_hidden()

    page.context.clear_cookies(name="hinomi_session")
    second.locator(".text").click()
    second.get_by_role("button", name="Noise").click()
    expect(page.get_by_text("Unsaved changes: 1")).to_be_visible()
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Log in again").click()
    popup.value.fill("[name=username]", "colleague")
    popup.value.fill("[name=password]", PASSWORD)
    popup.value.press("[name=password]", "Enter")
    popup.value.wait_for_url(desk.url + "/")
    page.keyboard.press("t")
    expect(pressed(second)).to_have_text("Noise")
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()


def test_new_posts_wait_under_a_pointer_and_flow_in_for_an_idle_editor(desk, list_for):
    pointing, [card, *_] = list_for("editor", "still")
    idle, _ = list_for("colleague", "still")
    card.get_by_role("button", name="Noise").hover()
    place = card.bounding_box()
    desk.ingest(*reports("still", [7, 8]))
    desk.wait_until_scored()
    advance_until(idle, lambda: cards(idle).count() == 5)
    expect(pointing.get_by_role("button", name="New posts: 2")).to_be_visible()

    advance(pointing, 60)  # a pointer that rests on the list does not count as idle
    expect(cards(pointing)).to_have_count(3)
    assert card.bounding_box() == place
    pointing.keyboard.press("n")
    expect(cards(pointing).first).to_contain_text("8番線")


def test_a_saved_column_is_live_and_keys_cross_the_board(desk, page_for):
    page = page_for("admin", "/board/")
    for name in ("Left", "Right"):
        page.goto(desk.url + "/posts/?author=board")
        page.locator(".filters summary").click()
        page.get_by_role("button", name="Save as a column").click()
        page.get_by_label("Name").fill(name)
        page.keyboard.press("Enter")
        page.wait_for_url("**/board/")
    expect(cards(page)).to_have_count(6)
    left, right = (cards(page.get_by_role("region", name=name)).first for name in ("Left", "Right"))
    left.locator(".text").click()
    page.keyboard.press("l")
    expect(right).to_have_attribute("aria-current", "true")
    expect(right.locator("img")).not_to_have_css("filter", "none")
    page.keyboard.press("p")
    expect(right.locator("img")).to_have_css("filter", "none")
    page.keyboard.press("1")
    expect(left.get_by_text("You: Lead")).to_be_visible()
    expect(pressed(left)).to_have_text("Lead")


def test_a_pasted_text_is_judged_by_the_worker_and_added(page_for):
    page = page_for("editor", "/judge/")
    page.get_by_label("Text").fill("隣のビルが火事、煙がすごい")
    page.get_by_label("Link").fill("https://social.example/1")
    page.get_by_role("button", name="Judge").click()
    expect(page.locator(".card .queried").first).to_be_visible()
    page.get_by_role("button", name="Add as a post").click()
    expect(cards(page)).to_contain_text("Found by editor")
    expect(page.locator(".card meter")).to_be_visible()


def test_every_page_fits_a_phone(desk, page_for):
    page = page_for("admin", viewport={"width": 360, "height": 740})
    for path in ("/posts/", "/search/?q=事故", "/board/", "/board/add/", "/posts/1/", "/judge/"):
        assert page.goto(desk.url + path).ok, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
