import httpx
from playwright.sync_api import expect

from tests.browser.clock import advance_until
from tests.running_desk import PASSWORD


def test_from_an_empty_desk_to_a_stored_verdict(new_desk, new_page):
    page = new_page()
    page.goto(new_desk.start())
    page.fill("[name=username]", "night")
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("heading", name="Set up your desk")).to_be_visible()

    report = "@someone 👨‍👩‍👧 人身事故でﾀﾞｲﾔが乱れて電車が止まってる https://example.com/a"
    new_desk.ingest("今日の昼ごはんはカレー", {"id": "report", "text": report})
    new_desk.wait_until_scored()
    page.goto(new_desk.url + "/posts/")
    advance_until(page, lambda: page.locator(".card").count() == 2)
    top = page.locator(".card").first
    assert top.locator(".text").text_content() == report
    highlighted = "".join(top.locator("[class*=heat-]").all_text_contents())
    assert highlighted
    assert set(highlighted) <= set("👨‍👩‍👧 人身事故でﾀﾞｲﾔが乱れて電車が止まってる")

    page.keyboard.press("1")
    expect(top.get_by_text("You: Lead")).to_be_visible()
    assert new_desk.sql(
        "SELECT external_id, a.verdict FROM posts_annotation a JOIN posts_post p ON p.id = post_id"
    ) == [("report", "lead")]


def test_the_demo_fills_with_invented_posts_and_leaves_nothing(new_desk, new_page, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    new_desk.environment |= {"TMPDIR": str(scratch), "DATABASE_URL": f"sqlite:///{tmp_path}/real"}
    page = new_page()
    page.goto(new_desk.start("demo"))
    page.goto(f"{new_desk.url}/posts/")
    expect(page.locator(".card.lead").first).to_contain_text("Invented")
    assert httpx.get(f"{new_desk.url}/demo/wrong/", trust_env=False).status_code == 404

    assert new_desk.stop() == 0
    assert not list(scratch.glob("hinomi-*"))
    assert not new_desk.home.exists()
    assert not (tmp_path / "real").exists()
