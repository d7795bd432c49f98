"""The Japanese catalogue. After changing interface text, run `make messages` and translate it."""

import re
import shutil
from html import unescape
from pathlib import Path

import polib
import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils.html import strip_tags
from django.utils.translation import override

from newsroom.accounts.first_run import issue_setup_path
from newsroom.jobs.models import SetAsideItem
from newsroom.posts.incoming import InvalidPost
from newsroom.rules.models import Query, QueryMatch
from newsroom.sources.networks.record import Record

ROOT = Path(__file__).parent.parent.parent
CATALOGUE = Path("newsroom/locale/ja/LC_MESSAGES/django.po")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|%%|\{\w+(?:[!:][^{}]*)?\}")
JAPANESE_FIRST = {"Accept-Language": "ja-JP,ja;q=0.9,en;q=0.8"}


def translation(entry):
    return entry.msgstr_plural[0] if entry.msgid_plural else entry.msgstr


def translations(entries):
    return {(entry.msgctxt, entry.msgid): translation(entry) for entry in entries}


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(ROOT / CATALOGUE)


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_every_string_in_the_source_is_translated(tmp_path, monkeypatch, settings):
    for folder in ("classifier", "newsroom", "templates"):
        unread = shutil.ignore_patterns("__pycache__", "starter")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=unread)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "newsroom/locale"]
    call_command("makemessages", locale=["ja"], no_obsolete=True, verbosity=0)
    extracted = polib.pofile(tmp_path / CATALOGUE)
    assert len(extracted) > 1000
    assert [entry.msgid for entry in extracted if not entry.translated()] == []


def test_a_translation_has_the_placeholders_of_its_original(catalogue):
    assert [
        entry.msgid
        for entry in catalogue
        if sorted(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))
        != sorted(PLACEHOLDER.findall(translation(entry)))
    ] == []


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    compiled = polib.mofile(ROOT / CATALOGUE.with_suffix(".mo"))
    assert translations(compiled) == translations(catalogue.translated_entries())


@pytest.mark.django_db
@pytest.mark.parametrize(("headers", "text"), [(JAPANESE_FIRST, "本文へ移動"), ({}, "Skip to")])
def test_a_first_visit_is_in_the_language_of_the_browser(client, headers, text):
    assert text in client.get(reverse("accounts:login"), headers=headers).text


def test_a_faulty_query_is_explained_in_japanese(client_for, team_lead):
    client = client_for(team_lead)
    faulty = {"q": "火事 OR", "name": "火事", "source": "火事 OR"}
    for response in (
        client.get(reverse("desk:search"), faulty, headers=JAPANESE_FIRST),
        client.post(reverse("rules:preview_query"), faulty, headers=JAPANESE_FIRST),
        client.post(reverse("rules:query"), faulty, headers=JAPANESE_FIRST),
    ):
        assert "OR の後に語が必要です（4文字目）" in response.text


def test_a_faulty_record_is_explained_in_japanese():
    with override("ja"), pytest.raises(InvalidPost, match='"text" は文字列にしてください'):
        Record({"text": 1}).text("text")


def english_words(response):
    """In the text of a page's own part, apart from code and the names of things."""
    html = response.text.partition("<main")[2].partition("</main>")[0]
    text = strip_tags("<main" + re.sub(r"<code.*?</code>", "", html))
    names = {"Hinomi", "Miyazaki", "Takei", "admin", "editor"}
    return set(re.findall(r"[A-Za-z]{4,}", unescape(text))) - names


def test_djangos_password_help_and_refusals_are_in_japanese(client, client_for, request, db):
    weak = {"username": "abc", "old_password": "x"}
    weak |= dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], "123")
    answers = [client.post(issue_setup_path(), weak, headers=JAPANESE_FIRST)]
    editor = client_for(request.getfixturevalue("editor"))
    answers.append(editor.post("/password/", weak, headers=JAPANESE_FIRST))
    for answer in answers:
        assert "短すぎます" in answer.text
        assert english_words(answer) == set()


def test_what_a_desk_starts_with_has_japanese_names(client_for, admin, make_post):
    client, fire = client_for(admin), Query.objects.get(name="Fire")
    QueryMatch.objects.create(query=fire, post=make_post("隣が火事", score=0.9))
    assert "検索式: 火災" in client.get("/posts/", headers=JAPANESE_FIRST).text
    for name in ("live", "retention"):
        SetAsideItem.record(name, 1, None)
    paths = ["/rules/queries/", "/alerts/rules/", "/status/", "/admin/audit/entry/"]
    paths += ["/admin/versions/version/", "/admin/training/run/", "/admin/training/threshold/"]
    for path in paths:
        assert english_words(client.get(path, headers=JAPANESE_FIRST)) == set(), path


@pytest.mark.parametrize(("typed", "stored"), [("火災", "Fire"), ("火の手", "火の手")])
def test_a_starter_query_is_renamed_only_by_another_name(client_for, admin, typed, stored):
    client, fire = client_for(admin), Query.objects.get(name="Fire")
    address = reverse("rules:query", args=[fire.pk])
    assert 'value="火災"' in client.get(address, headers=JAPANESE_FIRST).text
    client.post(address, {"name": typed, "source": "火事"}, headers=JAPANESE_FIRST)
    fire.refresh_from_db()
    assert (fire.name, fire.source) == (stored, "火事")
