import json

import pytest
from django.core.management import CommandError, call_command

from newsroom.posts.models import Post


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text(
        '{"id": 7, "text": "@a ｶﾞｽ爆発で家計が火の車 https://example.com/"}\n'
        "oops\n"
        '{"id": "8", "text": "https://example.com/"}\n'
    )
    return path


def test_ingest_counts_and_reports(db, file, capsys):
    call_command("ingest", file, file, "--json")
    out, err = capsys.readouterr()
    assert json.loads(out) == {"read": 6, "stored": 2, "duplicate": 2, "rejected": 2}
    assert f"{file}: line 2: not JSON" in err
    assert "another text" not in err


def test_ingest_says_when_an_id_belongs_to_another_text(db, file, capsys):
    call_command("ingest", file)
    file.write_text('{"id": "7", "text": "別の投稿"}')
    call_command("ingest", file)
    assert "id '7' is already stored with another text" in capsys.readouterr().err


def test_ingest_asks_for_the_text_column_and_takes_the_answer(db, file):
    file.write_text("あ,い\n2024/1/5 9:03,火事だ\n2024/1/5 9:04,停電した\n")
    with pytest.raises(CommandError, match=r"posts.jsonl: Cannot tell .* 1 'あ', 2 'い'.*--column"):
        call_command("ingest", file)
    call_command("ingest", file, "--column=text=い", "--column=created_at=1", "--time-zone=UTC")
    assert Post.objects.get(text="火事だ").created_at.isoformat() == "2024-01-05T09:03:00+00:00"


def test_ingest_stores_nothing_if_a_file_is_missing(db, file):
    with pytest.raises(CommandError, match=r"^absent: No such file"):
        call_command("ingest", file, "absent")
    assert not Post.objects.exists()


@pytest.mark.parametrize("command", ["ingest", "score"])
def test_a_file_without_a_good_line_is_a_failure(db, file, command):
    file.write_text('{"text": oops}')
    with pytest.raises(CommandError, match="No line"):
        call_command(command, file)


def test_score_explains_each_post_in_order(db, file, capsys):
    call_command("score", file, "--explain")
    out, err = capsys.readouterr()
    post, link = map(json.loads, out.splitlines())
    assert (post["id"], link["id"], link["attention"]) == ("7", "8", None)
    assert len(post["attention"]) == len(post["text"])
    assert sum(post["attention"][3:15]) == pytest.approx(1, abs=1e-3)
    assert post["phrases"][0]["kind"] == "idiom"
    assert "line 2" in err


def test_score_names_a_folder_that_is_no_model(db, file, tmp_path):
    with pytest.raises(CommandError, match="not a model folder"):
        call_command("score", file, "--model", tmp_path)
