"""What every page has: the frame, and the one event stream."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

TABS = 7  # one more than a browser's connections to a host


def test_many_tabs_share_a_stream_in_their_language_until_the_login_ends(desk, page_for):
    first = page_for("editor", "/posts/", locale="ja")
    tabs = [first, *(first.context.new_page() for _ in range(TABS - 1))]
    for number, tab in enumerate(tabs):
        tab.goto(f"{desk.url}/search/?author=tab{number}")
    desk.ingest(*({"author": f"tab{n}", "text": f"{n}番線で人身事故"} for n in range(TABS)))
    for number, tab in enumerate(tabs):
        expect(tab.locator(".card")).to_contain_text(f"{number}番線で人身事故")
    expect(first.locator(".card")).to_contain_text("端緒")

    first.get_by_role("button", name="ログアウト").click()
    expect(tabs[-1].locator("#logged-out")).to_be_visible()


def test_axe_finds_nothing_in_the_frame_or_the_admin(desk, page_for):
    phone = {"viewport": {"width": 390, "height": 844}, "color_scheme": "dark"}
    for path, options in (("/settings/", phone), ("/admin/accounts/user/", {})):
        results = Axe().run(page_for("admin", path, **options))
        assert results.violations_count == 0, results.generate_report()
