"""Retakes the README's and the guides' pictures from one run of `hinomi demo`.

Run `python -m docs.screenshots` in the repository's root, with Chromium on PATH.
"""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.chromium import find_chromium
from tests.running_desk import OFFLINE, PASSWORD, PATIENCE, RunningDesk

IMAGES = Path(__file__).with_name("images")
LANGUAGES = ("en", "ja")
RESCUES = 3  # on the disaster's page before any picture is taken


def save(page: Page, name: str) -> None:
    """The window without the demo's many alerts, in a palette that makes the file small."""
    page.mouse.move(0, 0)
    page.evaluate("document.querySelectorAll('#alerts').forEach((dock) => (dock.hidden = true))")
    page.wait_for_timeout(1000)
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


def accept(page: Page, invitation: str) -> Page:
    page.goto(invitation)
    page.fill("[name=new_password1]", PASSWORD)
    page.fill("[name=new_password2]", PASSWORD)
    page.press("[name=new_password2]", "Enter")
    page.wait_for_selector(".story")
    return page


def admin_pictures(page: Page, language: str) -> dict[str, str]:
    """Returns the invitation of each user that it adds."""
    invitations = {}
    for role, username in (("1", f"editor_{language}"), ("2", f"lead_{language}")):
        page.goto("/admin/accounts/user/add/")
        page.fill("[name=username]", username)
        page.select_option("[name=role]", role)
        if role == "1":
            save(page, f"{language}/add-user")
        page.click("[name=_save]")
        invitations[username] = page.inner_text("#invitation")
    page.goto("/sources/")
    save(page, f"{language}/sources")
    page.goto("/admin/training/run/")
    save(page, f"{language}/retraining")
    return invitations


def show_story_with_footage(page: Page) -> None:
    page.goto("/incidents/?status=open")
    page.click(".incident:has-text('day_shift') h2 a")
    page.wait_for_selector("#summary:has-text('day_shift')")


def editor_pictures(page: Page, language: str) -> None:
    show_story_with_footage(page)
    save(page, f"{language}/incident")
    page.click(".story-list .disaster-link")
    page.wait_for_selector(".pin")
    save(page, f"{language}/disaster")
    page.goto("/posts/")
    for verdicts in range(1, 6):  # so that the dashboard has something to show
        with page.expect_response("**/verdicts/"):
            page.keyboard.press("1")
        if verdicts == 1:
            save(page, f"{language}/verdict")


def team_lead_pictures(page: Page, language: str) -> None:
    page.goto("/rules/queries/")
    page.get_by_role("link", name=re.compile("^(Fire|火災)$")).click()
    page.fill("[name=source]", "火事 OR 燃えて OR 煙 OR 焦げ")
    page.wait_for_timeout(3000)
    save(page, f"{language}/query")
    page.goto("/rules/phrases/")
    save(page, f"{language}/phrases")
    page.goto("/dashboard/")
    save(page, f"{language}/dashboard")


def take_pictures(browser: Browser, origin: str, login_link: str) -> None:
    admins = {language: open_window(browser, origin, language) for language in LANGUAGES}
    page = admins["en"]
    page.goto(login_link)
    while page.locator(".rescue").count() < RESCUES:  # the earthquake comes after some minutes
        page.wait_for_timeout(10_000)
        page.goto("/")
        if (banner := page.locator(".story-list .disaster-link")).count():
            page.goto(banner.first.evaluate("link => link.href"))
    show_story_with_footage(page)
    save(page, "desk")
    invitations = {}
    for language, page in admins.items():
        page.goto(login_link)
        invitations |= admin_pictures(page, language)
        page.close()
    for role, pictures in (("editor", editor_pictures), ("lead", team_lead_pictures)):
        for language in LANGUAGES:
            page = accept(open_window(browser, origin, language), invitations[f"{role}_{language}"])
            pictures(page, language)
            page.close()


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        desk = RunningDesk(Path(folder), **OFFLINE)
        try:
            login_link = desk.start("demo")
            browser = playwright.chromium.launch(executable_path=find_chromium())
            take_pictures(browser, desk.url, login_link)
        finally:
            desk.stop()


if __name__ == "__main__":
    main()
