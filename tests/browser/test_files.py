from playwright.sync_api import expect

from newsroom.sources.files import read_posts

CSV = (
    "1月5日の夜勤メモ,,\r\n"
    "日時,投稿者,メモ\r\n"
    '2024/1/5 9:03,taro,"駅前のビルから黒い煙が出てる\n消防車も来た"\r\n'
    "2024年1月5日 9時10分,hana,=電車が止まって動かない\r\n"
    "きのう,jiro,停電した\r\n"
)


def test_a_spreadsheet_is_previewed_imported_and_exported(desk, page_for, tmp_path):
    (file := tmp_path / "夜勤.csv").write_bytes(CSV.encode("cp932"))
    page = page_for("editor", "/files/")
    page.set_input_files("[name=file]", file)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("button", name="Import")).to_be_disabled()

    page.get_by_label("Text", exact=True).select_option("3")
    expect(page.get_by_role("cell", name="2024-01-05 09:10")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    expect(page.locator(".upload-counts dd")).to_have_text(["3", "3", "0", "0"])
    expect(page.get_by_role("row", name="row 5")).to_contain_text("きのう")

    desk.wait_until_scored()
    page.get_by_role("link", name="Show these posts").click()
    page.locator(".filters > summary").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    assert {post.author: post.text for post in read_posts(download.value.path())} == {
        "taro": "駅前のビルから黒い煙が出てる\n消防車も来た",
        "hana": "=電車が止まって動かない",
        "jiro": "停電した",
    }
