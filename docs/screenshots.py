"""Retakes the README's and the guides' pictures from one run of `hinomi demo`.

Run `python -m docs.screenshots` in the repository's root, with Chromium on PATH.
"""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from tests.running_desk import OFFLINE, PASSWORD, PATIENCE, RunningDesk

IMAGES = Path(__file__).with_name("images")
LANGUAGES = ("en", "ja")


def save(page: Page, name: str) -> None:
    """The whole window, with a palette that makes the file a third of the size."""
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    file = IMAGES / f"{name}.png"
    file.parent.mkdir(parents=True, exist_ok=True)
    picture.quantize(256, dither=Image.Dither.NONE).save(file, optimize=True)


def open_window(browser: Browser, origin: str, language: str) -> Page:
    page = browser.new_page(
        base_url=origin, locale=language, viewport={"width": 1440, "height": 900}
    )
    page.set_default_timeout(3 * PATIENCE * 1000)
    return page


def log_in(page: Page, username: str) -> Page:
    page.goto("/login/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_selector(".card")
    return page


def dismiss_alerts(page: Page) -> None:
    """As a user would, since the demo's many alerts cover the foot of the page."""
    page.wait_for_timeout(1000)
    page.dispatch_event("[data-dismiss-all]", "click")


def visit(page: Page, path: str) -> None:
    page.goto(path)
    dismiss_alerts(page)


def mark_as_lead(page: Page, index: int) -> None:
    with page.expect_response("**/verdicts/"):
        page.locator(".card [data-verdict=lead]").nth(index).click()


def admin_pictures(page: Page, language: str) -> None:
    for role, username in (("1", f"editor_{language}"), ("2", f"lead_{language}")):
        page.goto("/admin/accounts/user/add/")
        page.fill("[name=username]", username)
        page.select_option("[name=role]", role)
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        if role == "1":
            save(page, f"{language}/add-user")
        page.click("[name=_save]")
        page.wait_for_selector(".messagelist .success")
    visit(page, "/sources/")
    save(page, f"{language}/sources")
    page.goto("/admin/training/run/")
    save(page, f"{language}/retraining")


def editor_pictures(page: Page, language: str) -> None:
    visit(page, "/")
    mark_as_lead(page, 0)
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_timeout(1000)
    save(page, f"{language}/verdict")
    for index in range(1, 5):  # so that the dashboard has something to show
        mark_as_lead(page, index)
    page.goto("/board/")
    page.click("form[action$='/start/'] button")
    page.wait_for_selector(".card")
    dismiss_alerts(page)
    save(page, f"{language}/board")
    page.goto("/incidents/")
    page.click(".incident:has-text('day_shift') h2 a")
    page.wait_for_selector(".timeline")
    dismiss_alerts(page)
    save(page, f"{language}/incident")


def team_lead_pictures(page: Page, language: str) -> None:
    visit(page, "/rules/queries/")
    page.get_by_role("link", name="Fire", exact=True).click()
    page.fill("[name=source]", "火事 OR 燃えて OR 煙 OR 焦げ")
    page.wait_for_timeout(3000)
    dismiss_alerts(page)
    save(page, f"{language}/query")
    visit(page, "/rules/phrases/")
    save(page, f"{language}/phrases")
    visit(page, "/dashboard/")
    save(page, f"{language}/dashboard")


def take_pictures(browser: Browser, origin: str, login_link: str) -> None:
    admins = {language: open_window(browser, origin, language) for language in LANGUAGES}
    page = admins["en"]
    page.goto(login_link)
    page.goto("/incidents/")
    while not page.locator(".incident:has-text('day_shift')").count():  # the demo's colleague
        page.wait_for_timeout(5000)
        page.reload()
    page.goto("/")
    page.wait_for_timeout(2000)
    save(page, "desk")
    for language, page in admins.items():
        page.goto(login_link)
        admin_pictures(page, language)
        page.close()
    for role, pictures in (("editor", editor_pictures), ("lead", team_lead_pictures)):
        for language in LANGUAGES:
            page = log_in(open_window(browser, origin, language), f"{role}_{language}")
            pictures(page, language)
            page.close()


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        desk = RunningDesk(Path(folder), **OFFLINE)
        try:
            login_link = desk.start("demo")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            take_pictures(browser, desk.url, login_link)
        finally:
            desk.stop()


if __name__ == "__main__":
    main()
