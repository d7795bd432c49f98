"""A key acts on the post that the editor chose, or on none, and what it did is stored once.

These use only keys, visible text and the database, so that they hold however the pages are built.
"""

import itertools
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.clock import advance, advance_until, advance_until_visible
from tests.browser.network import answers_lost
from tests.browser.test_incidents import add_leads
from tests.running_desk import eventually

LISTS, LENGTH = 12, 4
NO_POST = "No post is selected"
IN_FORCE = """
SELECT post.text, said.{column} FROM {table} said
JOIN posts_post post ON post.id = said.post_id
JOIN accounts_user editor ON editor.id = said.editor_id
WHERE post.author = ? AND editor.username = ? AND said.undoes_id IS NULL
AND NOT EXISTS (SELECT 1 FROM {table} undo WHERE undo.undoes_id = said.id) ORDER BY said.id
"""


def text_of(row):
    return f"{row}番線で人身事故"


@pytest.fixture(scope="module")
def authors(desk):
    names = [f"list{number}" for number in range(LISTS)]
    rows = itertools.product(names, range(LENGTH, 0, -1))  # listed newest first
    desk.ingest(*({"author": name, "text": text_of(row)} for name, row in rows))
    desk.wait_until_scored()
    return iter(names)


@pytest.fixture
def posts(desk, authors, page_for):
    """A list of the test's own, whose rows are numbered from 1."""
    author = next(authors)

    def open_list(username="editor", show="open", **options):
        page = page_for(username, f"/posts/?author={author}&order=newest&show={show}", **options)
        page.wait_for_load_state()
        return page

    def stored(username="editor"):
        """Every verdict, and then every correction, that has not been undone."""
        return [
            (int(text[0]), said)
            for table, column in (("posts_annotation", "verdict"), ("posts_correction", "value"))
            for text, said in desk.sql(
                IN_FORCE.format(table=table, column=column), author, username
            )
        ]

    def expect_stored(page, *expected, by="editor"):
        def settled():
            return page.evaluate("pendingFetches") == 0 and stored(by) == list(expected)

        eventually(settled, f"{expected} to be stored")

    return SimpleNamespace(open=open_list, stored=stored, expect=expect_stored)


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def row(page, number):
    return page.get_by_text(text_of(number))


def open_details(page):
    press(page, "o")
    expect(page.get_by_text("Verdict history")).to_be_visible()
    page.wait_for_load_state()


def test_back_and_reload_return_to_the_chosen_post_or_to_none(posts):
    page = posts.open()
    press(page, "jj")
    open_details(page)
    page.go_back()
    press(page, "81")
    posts.expect(page, (3, "lead"), (3, "urgent"))

    page.reload()
    open_details(page)
    press(page, "2")
    posts.expect(page, (3, "lead"), (4, "relay"), (3, "urgent"))
    page.go_back()
    press(page, "3d")
    expect(page.get_by_text(NO_POST)).to_be_visible()
    press(page, "j4")
    posts.expect(page, (3, "lead"), (4, "relay"), (1, "lead"), (3, "urgent"))


def test_a_post_that_a_colleague_judges_is_never_swapped_for_another(posts):
    reading, watching = posts.open(), posts.open("team_lead")
    press(reading, "j")
    colleague = posts.open("colleague")
    press(colleague, "11")
    posts.expect(colleague, (1, "lead"), (2, "lead"), by="colleague")
    for page in (reading, watching):
        advance_until(page, row(page, 1).is_hidden, 5)
        advance(page, 60)

    press(reading, "53")
    posts.expect(reading, (2, "noise"), (2, "routine"))
    press(watching, "3s")  # it was on the first post, which the editor had not picked
    expect(watching.get_by_text(NO_POST)).to_be_visible()
    press(watching, "j2")
    eventually(lambda: posts.stored("team_lead"))
    assert [said for _, said in posts.stored("team_lead")] == ["relay"]


def test_keys_past_the_end_of_a_list_do_nothing(posts):
    page = posts.open()
    press(page, "jjj138dr2j3")
    expect(page.get_by_text(NO_POST)).to_be_visible()
    press(page, "k7")
    posts.expect(page, (4, "lead"), (4, "news"))


def test_u_undoes_only_what_was_done_on_this_page(posts):
    page = posts.open(show="all")
    press(page, "1")
    posts.expect(page, (1, "lead"))
    page = posts.open(show="all")
    press(page, "u1ujj2")  # the 1 repeats the old verdict, and so is nothing to undo
    posts.expect(page, (1, "lead"), (3, "relay"))


def test_offline_undo_takes_back_only_the_last_change(posts):
    page = posts.open()
    page.context.set_offline(True)
    press(page, "1k3u78u")
    expect(page.get_by_text("Not saved").first).to_be_visible()
    page.context.set_offline(False)
    press(page, "t")
    posts.expect(page, (1, "lead"), (1, "news"))


@pytest.mark.parametrize(("key", "said"), [("1", "lead"), ("8", "urgent")])
def test_undo_reaches_a_change_whose_answer_was_lost(posts, key, said):
    page = posts.open(paused=True)
    with answers_lost(page):
        press(page, key)
        expect(page.get_by_text("Not saved").first).to_be_visible()
        assert posts.stored() == [(1, said)]
    press(page, "u")
    posts.expect(page)
    expect(page.get_by_text("Not saved").first).to_be_hidden()


def test_a_ruling_from_the_disputed_list_is_stored_once_and_takes_a_category(desk, posts):
    for username, keys, said in (("editor", "r2", "noise"), ("colleague", "2", "relay")):
        page = posts.open(username, show="all")
        press(page, keys)
        posts.expect(page, (1, said), by=username)
    page = posts.open("team_lead", show="disputed", viewport={"width": 1000, "height": 700})
    for verdict in ("editor: Noise (Figurative)", "colleague: Relay"):
        expect(page.get_by_text(verdict)).to_be_in_viewport(ratio=1)

    with answers_lost(page):
        press(page, "1")
        expect(page.get_by_text("Not saved").first).to_be_visible()
    press(page, "t")
    advance_until_visible(page.get_by_text("No disagreements"))
    assert posts.stored("team_lead") == [(1, "lead")]

    page = posts.open("team_lead", show="all")
    press(page, "c3")
    expect(page.get_by_text("Ruling: Lead (Rail)")).to_be_visible()


def test_the_focus_outlasts_a_refresh_of_the_incident_pages(desk, page_for):
    def focus(page, text):
        for _ in range(200):
            if text in page.evaluate("document.activeElement.innerText").split("\n")[0]:
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {text}")

    add_leads(desk, "中野区で火事")
    page = page_for("editor", "/incidents/?category=fire", paused=True)
    advance_until_visible(page.locator(".incident").get_by_text("中野区で火事"), 2)
    focus(page, "Fire, 中野区")
    desk.sql("UPDATE incidents_incident SET witnesses = 7 WHERE category = 'fire'")
    advance_until_visible(page.get_by_text("7 witnesses"), 2)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"/incidents/\d+/$"))
    expect(page.get_by_text("7 independent witnesses").first).to_be_visible()
    page.wait_for_load_state()

    press(page, "3")
    expect(page.get_by_text(NO_POST)).to_be_visible()
    focus(page, "Checking")
    desk.sql("UPDATE incidents_incident SET witnesses = 8 WHERE category = 'fire'")
    advance_until_visible(page.get_by_text("8 independent witnesses").first, 3)
    page.keyboard.press("Enter")
    checking = "SELECT 1 FROM incidents_incident WHERE status = 'checking'"
    eventually(lambda: page.wait_for_load_state() or desk.sql(checking), "the status")
