import gzip
import json
import tracemalloc

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from newsroom.db import chunks
from newsroom.formats import budget
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.sources import importing
from newsroom.sources.files import read_posts
from newsroom.sources.files.entries import ReadEvent, RowLocation
from newsroom.sources.models import Upload
from newsroom.sources.uploads.preview import preview_of
from newsroom.sources.uploads.storage import store_upload
from tests.newsroom.formats.workbooks import TEXT_HEADER, shared, shared_row, xlsx

MB = 2**20


@pytest.fixture
def upload(editor):
    return lambda content: store_upload(SimpleUploadedFile("posts", content), editor)


@pytest.fixture
def no_deadline(monkeypatch):
    monkeypatch.setattr(budget, "MAX_CPU_SECONDS", 600)


def test_a_preview_reads_neither_later_rows_nor_later_sheets(upload, no_deadline):
    rows = TEXT_HEADER + shared_row(0) * 5_000 + "<broken"
    preview = preview_of(upload(xlsx(rows, "<broken", strings=shared("火事"))))
    assert [line.post.text for line in preview.lines] == ["火事"] * 12


def test_a_preview_fetches_only_the_chunks_that_it_needs(
    upload, no_deadline, django_assert_max_num_queries
):
    content = xlsx(TEXT_HEADER + shared_row(0) * 600_000, strings=shared("火事"), method=0)
    stored = upload(content)
    assert len(content) > 18 * chunks.CHUNK_BYTES
    with django_assert_max_num_queries(12):
        assert len(preview_of(stored).lines) == 12


SLOW = {
    "blank lines": lambda: gzip.compress(b"text,id\n" + b"\n" * 30 * MB, 1),
    "empty gzip members": lambda: gzip.compress(b"") * MB,
    "empty wrappers": lambda: b'{"posts":[%s[]]}' % (b"[]," * MB),
    "empty cells": lambda: xlsx(TEXT_HEADER + f"<row>{'<c/>' * 1_000}</row>" * 7_000),
    "late string": lambda: xlsx(TEXT_HEADER + shared_row(5 * MB), strings="<si/>" * 6 * MB),
    "padded styles": lambda: xlsx("<row><c><v>1</v></c></row>", styles="<font/>" * 4 * MB),
}


@pytest.mark.parametrize("case", SLOW)
def test_a_preview_stops_when_its_time_is_spent(upload, case, monkeypatch):
    monkeypatch.setattr(budget, "MAX_CPU_SECONDS", 0.05)
    assert preview_of(upload(SLOW[case]())).truncated


def test_a_file_too_large_to_preview_can_be_imported(upload, no_deadline, client_for, editor):
    stored = upload(json.dumps({"posts": [{"text": "a" * 1_000}] * 5_000}).encode())
    client = client_for(editor)
    assert "too large to preview" in client.get(f"/files/{stored.pk}/").text
    client.post(f"/files/{stored.pk}/choose/", {"start": ""})
    assert Upload.objects.get().stage == "importing"


def test_a_wide_table_offers_its_first_columns_and_those_in_use(upload, no_deadline):
    preview = preview_of(upload(("a," * 999 + "text\n" + "b," * 999 + "火事\n").encode()))
    assert [number for number, *_ in preview.columns] == [*range(1, 201), 1_000]


def test_a_batch_of_huge_posts_is_cut_short():
    post = IncomingPost("火事", media=(Media("image", "a" * 12 * MB),))
    assert [len(batch) for batch in importing.batches([ReadEvent(RowLocation(1), post)] * 4)] == [
        3,
        1,
    ]


def test_a_page_whose_posts_share_their_parts_is_not_expanded_at_once(tmp_path):
    repost = {"id": "2", "text": "RT", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    original = {
        "id": "1",
        "text": "&amp;" + "火" * 29_000,
        "attachments": {"media_keys": ["m"] * 9},
    }
    includes = {"tweets": [original], "media": [{"media_key": "m", "url": "https://a.test/1"}]}
    (path := tmp_path / "page").write_text(
        json.dumps({"data": [repost] * 999, "includes": includes})
    )
    tracemalloc.start()
    try:
        assert [len(post.media) for post in read_posts(path)] == [1] * 999
        assert tracemalloc.get_traced_memory()[1] < 30 * MB
    finally:
        tracemalloc.stop()
