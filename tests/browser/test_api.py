import httpx
from playwright.sync_api import expect

from tests.running_desk import PATIENCE


def test_a_token_from_the_browser_works_until_it_is_revoked(desk, page_for):
    page = page_for("editor", "/preferences/")
    page.click("text=API tokens")
    page.fill("[name=name]", "collector")
    page.dblclick("text=Make a token")
    expect(page.locator(".tokens strong")).to_have_text(["collector"])
    header = f"Token {page.inner_text('#secret')}"
    api = httpx.Client(
        base_url=f"{desk.url}/api/v1/",
        headers={"Authorization": header},
        timeout=PATIENCE,
        trust_env=False,
    )
    assert api.post("posts/", json=[{"text": "隣のビルから煙が出てる"}]).json()["stored"] == 1
    assert api.post("posts/", content=iter([b"[]"])).status_code == 411

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.click("text=API reference")
    page.click("button.authorize")
    page.fill(".auth-container input", header)
    page.click(".auth-container button.authorize")
    page.click(".auth-container .btn-done")
    page.click(".opblock-summary-path[data-path='/api/v1/me/']")
    page.click("text=Try it out")
    page.click("button.execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "editor"')
    assert f"{desk.url}/api/v1/me/" in requested
    assert all(url.startswith((desk.url, "data:")) for url in requested)

    page.click("text=API tokens")
    expect(page.locator("#secret")).to_have_count(0)
    page.click("a:text('Revoke')")
    page.click("button:text('Revoke')")
    expect(page.locator(".notice")).to_contain_text("Revoked")
    assert api.get("me/").status_code == 401
    assert header.split()[1] not in desk.log
