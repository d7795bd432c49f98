import io
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from newsroom.db import chunks
from newsroom.formats.tables import read_rows
from newsroom.jobs.loop import Stopping
from newsroom.jobs.queues import MAX_CRASHES
from newsroom.posts.models import Lane, Post
from newsroom.sources import importing
from newsroom.sources.models import Upload, UploadPiece
from newsroom.sources.uploads import importer, storage

pytestmark = pytest.mark.both_setups

CSV = "投稿ID,本文\n1,火事だ\n2,<b>停電</b>\n1,火事だ\n3,\n4,煙が出てる\n"
AS_SHOWN = {"text": "2", "id": "1"}


@pytest.fixture(autouse=True)
def _small_steps(monkeypatch):
    monkeypatch.setattr(importing, "BATCH_SIZE", 2)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 7)


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


@pytest.fixture
def send(client):
    def upload(content=CSV, start=False):
        file = SimpleUploadedFile("夜勤.csv", content.encode("cp932"))
        url = client.post("/files/", {"file": file}).url
        if start:
            client.post(f"{url}choose/", AS_SHOWN | {"start": ""})
        return url

    return upload


def counts():
    return Upload.objects.values_list("stage", "stored", "duplicate", "rejected").get()


def interrupt_second_batch(monkeypatch, interruption):
    store = importer._store

    def interrupted(upload, *arguments):
        if Post.objects.exists():
            monkeypatch.setattr(importer, "_store", store)
            interruption()
        store(upload, *arguments)

    monkeypatch.setattr(importer, "_store", interrupted)


def test_the_preview_shows_posts_as_text_and_stores_nothing(client, send):
    page = client.get(send()).text
    assert "&lt;b&gt;停電&lt;/b&gt;" in page
    assert "is empty" in page
    assert not importer.import_next()
    assert not Post.objects.exists()


def test_an_import_accounts_for_every_row(client, send):
    url = send(start=True)
    assert importer.import_next()
    assert counts() == ("done", 3, 1, 1)
    assert set(Post.objects.values_list("source", "live", "lane")) == {
        ("夜勤.csv", False, Lane.IMPORT)
    }
    report = io.BytesIO(client.get(f"{url}report/").getvalue())
    assert [row.cells for row in read_rows(report)][1:] == [
        ["row 4", "Duplicate", "already stored"],
        ["row 5", "Rejected", '"text" is empty'],
    ]


def test_a_report_is_in_the_language_of_whoever_reads_it(client, send):
    url = send(start=True)
    importer.import_next()
    client.cookies[settings.LANGUAGE_COOKIE_NAME] = "ja"
    for report in (client.get(url).text, client.get(f"{url}report/").getvalue().decode()):
        assert "4行目" in report
        assert "already stored" not in report


def test_separate_columns_can_be_chosen_for_date_and_time(client, send):
    url = send("あ,い,う\n2024/1/5,9:03,火事だ\n,25:10,停電\n")
    client.post(f"{url}choose/", {"created_at": "1", "clock": "2", "text": "3", "start": ""})
    importer.import_next()
    times = Post.objects.order_by("id").values_list("created_at", flat=True)
    assert [f"{timezone.localtime(time):%d %H:%M}" for time in times] == ["05 09:03", "06 01:10"]


def test_an_import_waits_until_the_text_column_is_chosen(client, send):
    url = send("あ,い\n1,火事だ\n2,停電\n")
    assert "Which column" in client.post(f"{url}choose/", {"start": ""}, follow=True).text
    assert not importer.import_next()
    client.post(f"{url}choose/", {"text": "2", "start": ""})
    importer.import_next()
    assert sorted(Post.objects.values_list("text", flat=True)) == ["停電", "火事だ"]


@pytest.mark.parametrize("ending", [Stopping, KeyboardInterrupt], ids=["SIGTERM", "killed"])
def test_an_import_goes_on_after_a_restart(send, monkeypatch, ending):
    def end():
        raise ending

    send(start=True)
    interrupt_second_batch(monkeypatch, end)
    with pytest.raises(ending):
        importer.import_next()
    assert counts() == ("importing", 2, 0, 0)
    if ending is KeyboardInterrupt:
        assert not importer.import_next()
        Upload.objects.update(leased_until=timezone.now())
    assert importer.import_next()
    assert counts() == ("done", 3, 1, 1)


def test_stopping_keeps_what_was_counted_and_no_more(client, send, monkeypatch):
    url = send(start=True)
    interrupt_second_batch(monkeypatch, lambda: client.post(f"{url}stop/"))
    importer.import_next()
    assert (counts(), Post.objects.count()) == (("stopped", 2, 0, 0), 2)


def test_a_file_that_keeps_killing_the_importer_fails(client, send):
    url = send(start=True)
    Upload.objects.update(crashes=MAX_CRASHES)
    importer.import_next()
    assert "again and again" in client.get(url).text


def test_a_file_is_kept_only_while_it_is_needed(send):
    send()
    storage.remove_old_uploads()
    assert storage.open_upload(Upload.objects.get()).read() == CSV.encode("cp932")
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    storage.remove_old_uploads()
    assert not UploadPiece.objects.exists()


def test_a_file_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(storage, "MAX_UPLOAD_BYTES", 10)
    response = client.post("/files/", {"file": SimpleUploadedFile("a", b"a" * 100_000)})
    assert (response.status_code, "larger than" in response.text) == (413, True)
    assert not Upload.objects.exists()


def test_an_upload_needs_a_login_and_a_csrf_token(editor):
    client = Client(enforce_csrf_checks=True)
    assert "login" in client.post("/files/", {"file": SimpleUploadedFile("a", b"a")}).url
    client.force_login(editor)
    assert client.post("/files/", {"file": SimpleUploadedFile("a", b"a")}).status_code == 403
