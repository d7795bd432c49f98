import pytest
from playwright.sync_api import expect

from tests.browser.clock import advance_until
from tests.running_desk import eventually

TITLE = "櫓の番人と半鐘"


@pytest.fixture(scope="module", autouse=True)
def posts(desk):
    desk.ingest(
        {"text": f"今夜の{TITLE}、火事の場面がすごかった", "author": "viewer"},
        {"text": "裏の畑にカモシカがいて近所が大騒ぎ", "author": "witness"},
        {"text": "【定期】火災報知器のセール実施中", "author": "sale_bot"},
    )
    desk.wait_until_scored()
    desk.python(
        "from newsroom.posts.verdicts import give_verdict\n"
        "give_verdict(Post.objects.get(author='witness'), User.objects.first(), 'lead')"
    )


def phrase_spans(desk):
    return desk.sql("SELECT phrases FROM posts_post WHERE author = 'viewer'")[0][0]


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_a_query_is_previewed_saved_applied_and_reverted(desk, page_for):
    page = page_for("team_lead", "/rules/queries/new/")
    page.fill("[name=name]", "Animals")
    page.fill("[name=source]", "(かもしか")
    expect(page.locator("#preview")).to_contain_text("never closed")
    page.fill("[name=source]", "かもしか")
    expect(page.get_by_role("region", name="Would gain")).to_contain_text("Confirmed leads: 1")
    press(page, "Save")
    matches = (
        "SELECT 1 FROM rules_querymatch JOIN rules_query q ON q.id = query_id"
        " WHERE q.name = 'Animals'"
    )
    eventually(lambda: desk.sql(matches), "the worker to apply the query")

    page.get_by_role("link", name="History").click()
    press(page.locator("li", has_text="Animals"), "Revert")
    expect(page.get_by_text("reverted by")).to_be_visible()
    assert not desk.sql("SELECT 1 FROM rules_query WHERE name = 'Animals'")


def test_selected_text_becomes_a_phrase_that_expires_by_itself(desk, page_for):
    assert "tv" not in phrase_spans(desk)
    page = page_for("team_lead", "/posts/?show=all")
    card = page.locator(".card", has_text=TITLE)
    card.locator(".text").click()
    card.locator(".text").evaluate(
        """(text, length) => {
            const selection = getSelection();
            selection.collapse(text, 0);
            for (let n = 0; n < 3; n++) selection.modify("move", "forward", "character");
            for (let n = 0; n < length; n++) selection.modify("extend", "forward", "character");
        }""",
        len(TITLE),
    )
    press(card, "Add phrase")
    dialog = page.locator("#rule-dialog")
    expect(dialog.locator("textarea")).to_have_value(TITLE)
    expect(dialog).to_contain_text("New: 1")
    dialog.get_by_role("button", name="Close").press("3")
    press(dialog, "Add")
    expect(dialog).to_contain_text("Added: 1")
    eventually(lambda: "tv" in phrase_spans(desk), "the phrase to be marked")
    assert len(desk.sql("SELECT 1 FROM posts_annotation")) == 1  # the key gave no verdict

    # In SQL, because the passing of time raises no revision and notifies no worker either.
    desk.sql("UPDATE rules_phrase SET expires_at = created_at WHERE text = ?", TITLE)
    applied = "SELECT 1 FROM rules_change WHERE action = 'expired' AND NOT pending"
    eventually(lambda: desk.sql(applied), "the phrase to expire")
    desk.ingest({"id": "later", "text": f"今夜の{TITLE}、よかった"})
    desk.wait_until_scored()
    assert "tv" in phrase_spans(desk)  # the post is from its time
    [(later,)] = desk.sql("SELECT phrases FROM posts_post WHERE external_id = 'later'")
    assert "tv" not in str(later)


def test_a_mute_reaches_another_editor_and_can_be_undone(page_for):
    lead, editor = page_for("team_lead", "/posts/?show=all"), page_for("editor", "/posts/?show=all")
    advert = editor.locator(".card", has_text="セール")
    expect(advert).to_be_visible()
    lead.locator(".text", has_text="セール").click()
    press(lead, "Mute author")
    dialog = lead.locator("#rule-dialog")
    press(dialog, "Mute")
    advance_until(editor, advert.is_hidden)
    press(dialog, "Undo")
    expect(dialog).to_contain_text("Reverted")
    editor.reload()
    expect(advert).to_be_visible()


def test_an_import_warns_of_leads_and_adds_the_rest(page_for):
    page = page_for("team_lead", "/rules/phrases/?list=idiom")
    content = "フレーズ\r\n近所が大騒ぎ\r\n財布が大火傷\r\n".encode("cp932")
    page.set_input_files(
        "[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_text("“近所が大騒ぎ” hits 1 confirmed lead")).to_be_visible()
    press(page, "Add those that hit no lead")
    expect(page.get_by_text("Added: 1. Listed already: 0. Left out: 1.")).to_be_visible()
    expect(page.get_by_role("link", name="財布が大火傷")).to_be_visible()


def test_every_page_fits_a_phone(desk, page_for):
    page = page_for("team_lead", "/dashboard/", viewport={"width": 360, "height": 740})
    for path in (
        "queries",
        "queries/1",
        "phrases",
        "suggestions",
        "mutes",
        "history",
        "../dashboard",
    ):
        assert page.goto(f"{desk.url}/rules/{path}/").ok, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
