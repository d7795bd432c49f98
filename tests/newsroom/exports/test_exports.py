import csv
import io
import json
import re
from datetime import UTC, datetime
from html import unescape
from itertools import zip_longest

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from openpyxl import Workbook

from newsroom.exports import records
from newsroom.exports.records import FORMATS
from newsroom.formats.tables import read_rows
from newsroom.posts.erasing import erase_posts
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.sources.files import read_posts
from tests.incident_posts import incident_of, tell

pytestmark = pytest.mark.both_setups

WHEN = datetime(2026, 3, 1, 12, 30, 5, 123456, UTC)
TEXTS = [
    "=1+1",
    "+81",
    "-5度",
    "@a 火事",
    "'=1",
    "煙\r\nと\n火\u2028",
    " 👨‍👩‍👧🔥 ",
    '"a",b\t',
    "007",
    "\\n &amp;",
]
POSTS = [
    *(IncomingPost(text, id=str(1441638296296190000 + n)) for n, text in enumerate(TEXTS)),
    IncomingPost("", id="NaN", media=(Media("image", "https://example.com/1.jpg"),)),
    IncomingPost(
        "髙橋①〜",
        id="1.5E+3",
        network="x",
        created_at=WHEN,
        author="-taro",
        author_name="=太郎",
        author_created_at=WHEN,
        url="https://x.com/taro/status/7",
        media=(Media("video", "https://example.com/1.mp4", "https://example.com/1.jpg"),),
        sensitive=True,
        lat=35.681,
        lon=-139.767,
        repost_count=1200,
        reply_to="1441638296296190000",
        author_location="東京",
        author_handle="taro.example",
    ),
    IncomingPost("", id="wordless"),
    IncomingPost("RT @a: 〃", id="1"),
]


def json_lines(response):
    return [json.loads(line) for line in response.getvalue().splitlines()]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_imports_again_unchanged(db, tmp_path, capsys, format):
    store_posts(POSTS, source="test", live=False)
    call_command("export", file := tmp_path / f"posts.{format}")
    assert list(read_posts(file, keep_blank=True)) == POSTS[::-1]
    call_command("ingest", file, "--json")
    assert json.loads(capsys.readouterr().out)["duplicate"] == len(POSTS)
    Post.objects.all().delete()
    call_command("ingest", file)
    assert list(Post.objects.values_list("source", flat=True)) == ["test"] * len(POSTS)


def test_a_csv_export_that_was_saved_as_a_workbook_reads_the_same(db, tmp_path):
    store_posts(POSTS[:5], source="test", live=False)
    call_command("export", file := tmp_path / "posts.csv")
    sheet = (book := Workbook()).active
    sheet.title = "posts"
    for row in csv.reader(file.read_text("utf-8-sig").splitlines()):
        sheet.append(row)
    book.save(file)
    assert list(read_posts(file)) == POSTS[4::-1]


def test_a_list_is_exported_with_its_filter_and_order(client_for, editor, make_post):
    for text, score in (("火事かも", 0.6), ("火事だ", 0.9), ("家計が火事", 0.1), ("停電", 0.8)):
        make_post(text, score=score)
    response = client_for(editor).get("/export/posts.jsonl?q=火事&leads=on&order=score")
    assert [(row["text"], row["score"], row["label"]) for row in json_lines(response)] == [
        ("火事だ", 0.9, ""),
        ("火事かも", 0.6, ""),
    ]
    assert response["Content-Disposition"].startswith('attachment; filename="hinomi-posts-')


def test_an_export_holds_the_cards_of_its_list(
    client_for, editor, make_post, monkeypatch, tmp_path
):
    monkeypatch.setattr("newsroom.desk.pagination.WHOLE_LIST_BATCH", 2)
    pasted = "動物園からライオンが逃げて街を歩いています"
    first, *_ = [make_post(pasted + "！" * n, score=0.7 + n / 10) for n in range(3)]
    other = make_post("火事だ", score=0.6)
    client = client_for(editor)

    def exported_from(page):
        link = re.findall(r'href="(/export/posts.jsonl[^"]*)"', client.get(page).text)[0]
        return [row["text"] for row in json_lines(client.get(unescape(link)))]

    assert exported_from("/posts/") == [first.text, other.text]
    for post in (first, other):
        give_verdict(post, editor, "noise")
    assert "All reviewed" in client.get("/posts/").text
    assert exported_from("/posts/") == []
    assert len(exported_from(reverse("uploads:list"))) == 4
    for filter, rows in {"show=open": 0, "show=open&copies=on": 2, "": 4}.items():
        call_command("export", file := tmp_path / "posts.jsonl", "--force", "--filter", filter)
        assert len(file.read_text().splitlines()) == rows


def test_a_faulty_filter_exports_nothing(client_for, editor):
    assert client_for(editor).get("/export/posts.csv?score=much").status_code == 400
    assert client_for(editor).get("/export/posts.pdf").status_code == 404
    with pytest.raises(CommandError, match="No filter is called 'lead'"):
        call_command("export", "--filter", "lead=on")


def test_only_settled_verdicts_become_labels(tmp_path, editor, team_lead, make_post):
    agreed, disputed, undone = map(make_post, ("火事だ", "煙かも", "停電"))
    give_verdict(agreed, editor, "lead", category="fire")
    give_verdict(disputed, editor, "lead")
    give_verdict(disputed, team_lead, "noise", reason="past")
    undo_verdict(give_verdict(undone, editor, "lead"), editor)
    call_command("export", file := tmp_path / "verdicts.xlsx", "--verdicts")
    assert [(post.text, post.label, post.category) for post in read_posts(file)] == [
        ("火事だ", "lead", "fire"),
        ("煙かも", None, None),
        ("煙かも", None, None),
    ]


def test_a_deleted_post_leaves_only_its_verdict(client_for, team_lead, make_post, tmp_path):
    give_verdict(make_post("消した投稿", author="taro"), team_lead, "lead")
    erase_posts(Post.objects.all())
    client = client_for(team_lead)
    assert json_lines(client.get("/export/posts.jsonl")) == []
    content = client.get("/export/verdicts.csv").getvalue()
    header, row = (row.cells for row in read_rows(io.BytesIO(content)))
    said = dict(zip_longest(header, row, fillvalue=""))
    assert (said["verdict"], said["editor"], said["text"], said["author"]) == (
        "lead",
        "team_lead",
        "",
        "",
    )
    (tmp_path / "again").write_bytes(content)
    assert list(read_posts(tmp_path / "again")) == []


def test_a_post_deleted_during_a_download_stays_out(make_post, monkeypatch):
    monkeypatch.setattr(records, "CHUNK_SIZE", 1)
    make_post("火事だ"), make_post("消した投稿")
    exported = records.post_export(Post.objects.order_by("id")).records
    assert next(exported)["text"] == "火事だ"
    erase_posts(Post.objects.filter(text="消した投稿"))
    assert list(exported) == []


def test_export_replaces_a_file_only_when_told_to(make_post, tmp_path):
    make_post("火事だ")
    (file := tmp_path / "posts.jsonl").write_text("mine")
    with pytest.raises(CommandError, match="exists"):
        call_command("export", file)
    call_command("export", file, "--force")
    assert json.loads(file.read_text())["text"] == "火事だ"
    assert list(tmp_path.iterdir()) == [file]


def test_a_post_has_its_grades_and_its_incident(make_post):
    make_post("おはよう", score=0.01)
    fire = tell("中野区で火事", importance="news", damage=("fire",), subject="fire", priority=3)
    export = records.post_export(Post.objects.order_by("id"))
    keys = ("importance", "harm", "damage", "subject", "priority", "incident")
    assert [[record[key] for key in keys] for record in export.records] == [
        [None, None, [], None, 0.01, None],
        ["news", None, ["fire"], "fire", 3, incident_of(fire).pk],
    ]
    assert {*keys} <= {*export.columns}
