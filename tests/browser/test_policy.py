"""`new_page` fails any test on a violation. These are the pages that no other test opens."""

from playwright.sync_api import expect

from tests.running_desk import eventually


def test_the_admin_site_works_under_the_policy(desk, page_for):
    page = page_for("admin", "/admin/")
    for link in ("Users", "colleague", "Audit log"):
        page.get_by_role("link", name=link, exact=True).last.click()
    expect(page.locator("#result_list")).to_contain_text("colleague: Editor")


def test_markup_that_got_into_a_page_would_not_run(desk, browser):
    page, messages = browser.new_page(), []
    page.on("console", lambda message: messages.append(message.text))
    page.goto(f"{desk.url}/login/")
    markup = "<img src='data:,' onerror='document.title = 1'>"
    page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", markup)
    eventually(lambda: page.title() and "Content Security Policy" in str(messages), "the refusal")
    assert page.title() == "Log in · Hinomi"
    page.close()
