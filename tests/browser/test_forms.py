"""Forms on a slow or broken network."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.clock import advance_until_visible
from tests.browser.network import answers_lost
from tests.browser.test_incidents import add_leads


@pytest.fixture(scope="module")
def incident(desk):
    add_leads(desk, "中野区で火事")


@pytest.fixture
def page(incident, page_for):
    page = page_for("editor", "/incidents/?status=open")
    advance_until_visible(page.locator(".incident").first, 2)
    page.locator(".incident a").first.press("Enter")
    page.wait_for_url(re.compile(r"/incidents/\d+/$"))  # and for its scripts
    return page


def test_a_note_is_stored_once_unless_it_is_typed_again(page):
    field, button = page.locator("[name=text]"), page.locator("form:has([name=text]) button")
    notes = page.locator("li", has_text="消防に確認")
    field.fill("消防に確認\n二行目")
    with answers_lost(page):
        button.click()
        expect(page.locator(".not-saved")).to_be_visible()
    expect(field).to_have_value("消防に確認\n二行目")
    button.click()
    expect(field).to_have_value("")
    expect(notes).to_have_count(1)

    field.fill("消防に確認\n二行目")
    button.dblclick()
    expect(field).to_have_value("")
    expect(notes).to_have_count(2)


def test_a_typed_note_survives_a_status_button(page):
    page.get_by_label("Note", exact=True).fill("書きかけ")
    page.get_by_role("button", name="Checking").click()
    expect(page.locator(".story-log .notes")).to_contain_text("Status set")
    expect(page.get_by_label("Note", exact=True)).to_have_value("書きかけ")


def test_a_verification_saved_offline_does_not_look_saved(page):
    page.locator(".card .text").click()
    page.get_by_role("button", name="Verify…").click()
    panel = page.locator(".verification")
    save, saved = panel.get_by_role("button", name="Save"), panel.get_by_text("Saved", exact=True)
    save.click()
    expect(saved).to_be_visible()
    page.context.set_offline(True)
    panel.get_by_label("Verification").select_option("false")
    save.click()
    expect(panel).to_contain_text("Not saved")
    expect(saved).to_have_count(0)
    page.context.set_offline(False)
    save.click()
    expect(saved).to_be_visible()
    expect(panel.get_by_label("Verification")).to_have_value("false")


def test_a_form_whose_file_field_is_empty_keeps_its_text_and_is_stored_once(page_for):
    page = page_for("team_lead", "/rules/accounts/")
    field, button = page.locator("[name=lines]"), page.get_by_role("button", name="Add", exact=True)
    field.fill("city_pr")
    with answers_lost(page):
        button.click()
        expect(page.locator(".not-saved")).to_be_visible()
    expect(field).to_have_value("city_pr")
    button.click()
    expect(page.get_by_text("Added:")).to_have_text([re.compile("Added: 1")])
