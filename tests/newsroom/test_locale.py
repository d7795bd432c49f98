"""The Japanese catalogue. After changing interface text, run `make messages` and translate it."""

import re
import shutil
from pathlib import Path

import polib
import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils.translation import override

from newsroom.posts.incoming import InvalidPost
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
