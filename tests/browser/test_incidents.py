"""An incident from the list to the brief, on a running desk whose map tiles cannot be reached."""

from playwright.sync_api import expect

from tests.browser.clock import advance_until
from tests.running_desk import eventually

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def add_leads(desk, *texts):
    """Judged without the model, and grouped by the desk's own worker."""
    picture = f"{desk.url}/static/img/invented.svg"
    desk.python(
        "from django.db import transaction\n"
        "from tests.incident_posts import arrive\n"
        f"with transaction.atomic(): arrive({texts!r}, picture={picture!r})"
    )


def test_an_incident_is_found_checked_and_briefed(desk, page_for):
    page = page_for("editor", "/incidents/map/", **CLIPBOARD)
    expect(page.get_by_text("Set up your desk")).to_be_visible()
    add_leads(
        desk, "中野区で火事 <img src=x onerror=alert(1)>", "中野区で家が燃えてる", "札幌市で火事"
    )
    advance_until(page, lambda: page.locator(".incident").count() == 2, 2)
    expect(page.locator(".no-tiles")).to_be_visible()
    expect(page.locator(".land")).to_be_visible()
    page.locator(".pin[title='Fire, 中野区']:has(.fire)").click()
    page.locator(".leaflet-popup").get_by_role("link").click()
    expect(page.locator("#summary")).to_contain_text("2 independent witnesses")

    page.get_by_role("button", name="Checking").click()
    expect(page.get_by_role("button", name="Checking")).to_have_attribute("aria-pressed", "true")
    page.get_by_text("Correct the pin").click()
    page.locator(".map").click(position={"x": 100, "y": 100})
    page.get_by_label("Place", exact=True).fill("中野5丁目")
    page.get_by_role("button", name="Save the pin").click()
    expect(page.locator("#summary")).to_contain_text("Fire, 中野5丁目")

    page.locator(".card .text").first.click()
    page.get_by_role("button", name="Verify…").click()
    page.get_by_role("button", name="I will contact the author").click()
    page.get_by_role("button", name="Copy the request").click()
    assert "安全を最優先" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Verification").select_option("verified")
    page.get_by_label("Permission for pictures").select_option("granted")
    page.get_by_label("Credit").fill("視聴者提供")
    page.locator(".verification").get_by_role("button", name="Save").click()
    expect(page.locator(".gallery")).to_contain_text("Cleared: 視聴者提供")
    expect(page.locator(".card").first).to_contain_text("Verified")
    page.get_by_role("button", name="Copy the brief").click()
    expect(page.locator("#summary")).to_contain_text("Copied")
    brief = page.evaluate("navigator.clipboard.readText()")
    assert (brief.count("[Cleared: 視聴者提供]"), brief.count("NOT CLEARED")) == (1, 1)

    post = page.locator(".card").first.get_attribute("data-post")
    other = page_for("colleague", f"/posts/{post}/")
    other.get_by_role("button", name="I will contact the author").click()
    expect(other.locator(".contact [role=alert]")).to_contain_text("editor already contacted")
    expect(other.get_by_role("button", name="Copy the request")).to_have_count(0)

    page.locator(".tick").last.check()
    page.get_by_role("button", name="Split off the chosen posts").click()
    expect(page.locator("#summary")).to_contain_text("1 independent witness")


def test_u_undoes_a_merge_made_on_the_compare_page(desk, page_for):
    add_leads(desk, "那覇市で火事", "釧路市で火事")
    found = "SELECT id FROM incidents_incident WHERE place IN ('那覇市', '釧路市') ORDER BY id"
    (kept,), (other,) = eventually(lambda: len(rows := desk.sql(found)) == 2 and rows)
    page = page_for("editor", f"/incidents/{kept}/merge/?other={other}")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("Merged in")
    expect(page.locator(".card")).to_have_count(2)
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone.")
    expect(page.locator(".card")).to_have_count(1)
