import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Annotation, Post
from newsroom.sources.models import Upload
from newsroom.sources.uploads.importer import import_next

pytestmark = pytest.mark.django_db


def settled():
    fields = ("post__text", "verdict", "category", "reason")
    return set(Annotation.objects.settled().values_list(*fields))


@pytest.fixture
def ingest(tmp_path, capsys):
    def run(content, *options):
        (file := tmp_path / "archive").write_text(content)
        call_command("ingest", file, "--json", *options)
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    return run


ARCHIVE = (
    "id,text,label,category,reason\n1,火事だ,lead,fire,\n2,火の車,noise,fire,figurative\n3,昼,,,\n"
)


def test_labels_become_verdicts_once_and_only_if_asked(ingest):
    ingest(ARCHIVE)
    assert not settled()
    counts, notes = ingest(ARCHIVE, "--verdicts=labels")
    assert counts["verdicts"] == 2
    assert 'row 4: no "label"' in notes
    assert settled() == {("火事だ", "lead", "fire", ""), ("火の車", "noise", "", "figurative")}
    assert ingest(ARCHIVE, "--verdicts=labels")[0]["verdicts"] == 0


def test_a_corrected_label_replaces_the_old_but_never_lands_on_another_text(ingest):
    ingest(ARCHIVE, "--verdicts=labels")
    relabelled = '{"id": 1, "text": "火事だ", "label": "relay"}\n'
    _, notes = ingest(
        relabelled + '{"id": 2, "text": "地震だ", "label": "lead"}', "--verdicts=labels"
    )
    assert settled() == {("火事だ", "relay", "", ""), ("火の車", "noise", "", "figurative")}
    assert "replaces one" in notes
    assert "another text, so it gets no verdict" in notes


def test_a_post_that_retention_removes_before_it_is_locked_gets_no_verdict(ingest, monkeypatch):
    def lock_after_retention(ids):
        Post.objects.filter(text="火事だ").delete()
        return lock_stored(ids)

    ingest(ARCHIVE)
    monkeypatch.setattr("newsroom.sources.labels.lock_stored", lock_after_retention)
    assert ingest(ARCHIVE, "--verdicts=labels")[0]["verdicts"] == 1
    assert settled() == {("火の車", "noise", "", "figurative")}


def test_a_team_lead_uploads_an_archive_of_positives(editor, team_lead, client_for):
    file = SimpleUploadedFile("leads.txt", "火事だ\n電車が止まった\n".encode())
    client_for(team_lead).post(reverse("uploads:list"), {"file": file})
    address = reverse("uploads:choose", args=[Upload.objects.get().pk])
    choices = {"labels": "leads", "start": ""}
    assert client_for(editor).post(address, choices).status_code == 403
    client_for(team_lead).post(address, choices)
    assert import_next()
    assert settled() == {("火事だ", "lead", "", ""), ("電車が止まった", "lead", "", "")}
    assert Upload.objects.get().verdicts == 2
    assert not Annotation.objects.first().editor.is_active
