import gzip
import io
from datetime import UTC, datetime, time

import pytest
from openpyxl import Workbook

from newsroom.formats.tables import UnreadableFile
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files import Layout
from newsroom.sources.files.columns import UnclearColumns

ID = "1441638296296198149"
TEXT = "①髙橋さんの家から煙,\n消防車も来た"
WHEN = datetime(2024, 1, 5, 0, 3, tzinfo=UTC)
POST = IncomingPost(TEXT, id=ID, created_at=WHEN, author="taro")
CSV = f'投稿ID,投稿日時,ユーザー名,本文\r\n{ID},2024/1/5 9:03,@taro,"{TEXT}"\r\n'
TSV = f'投稿ID\t投稿日時\tユーザー名\t本文\r\n{ID}\t2024/1/5 9:03\ttaro\t"{TEXT}"\r\n'


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


HEADER = ["ＩＤ", "日付", "時刻", "投稿者", "投稿 内容"]
ROW = [ID, datetime(2024, 1, 5), time(9, 3), "taro", TEXT]
SAVED = {
    "cp932": CSV.encode("cp932"),
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": TSV.encode("utf-16"),
    "gzip": gzip.compress(CSV.encode("cp932")),
    "titles": f"夜勤の投稿\r\n投稿日,2024/1/5\r\n,,,\r\n\r\n{CSV},,,\r\n",
    "formula id": CSV.replace(ID, f'"=""{ID}"""'),
    "apostrophe id": CSV.replace(ID, f"'{ID}"),
    "grouped id": CSV.replace(ID, f'"{int(ID):,}"'),
    "padded": f'id, date, author, text\n{ID}, 2024-01-05 09:03, taro, "{TEXT}"',
    "header twice": CSV + "\ufeff" + CSV.partition("\r\n")[0],
    "xlsx": workbook(表紙=[["夜勤の投稿"], ["社外秘"]], 投稿=[["一覧"], [], HEADER, ROW]),
    "gzipped xlsx": gzip.compress(workbook(投稿=[HEADER, ROW])),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, how):
    assert read(SAVED[how]) == [POST]


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-05 09:03:00",
        "2024年1月5日 9時03分",
        "２０２４年１月５日（金） 午前9:03",
        "令和6年1月5日 9時3分0秒",
        "R6.1.5 9:03",
        "45296.377083333",
        "202401050903",
        "1704412980",
        "2024-01-05 00:03:00 UTC",
        "2024-01-05 09:03 JST",
        "2024/1/5 9:03頃",
        "2024年1月5日 朝9時3分すぎ",
        "2024/1/5 AM9:03",
        "2024/1/4 翌9:03",
        "午前9:03 · 2024年1月5日",
        "Jan 5, 2024 · 12:03 AM UTC",
        "Fri Jan 05 00:03:00 +0000 2024",
    ],
)
def test_a_time_is_the_same_however_it_is_spelt(read, written):
    assert read(f'日時,本文\n"{written}",火事')[0].created_at == WHEN


@pytest.mark.parametrize("written", ["01/02/2024", "24/1/5", "1月5日", "9:03", "不明"])
def test_a_time_that_could_be_two_is_left_out_with_a_note(read, written):
    notes = []
    [post] = read(f"日時,本文\n{written},火事", on_note=notes.append)
    assert (post.text, post.created_at) == ("火事", None)
    assert written in notes[0].text


@pytest.mark.parametrize(
    "written", ["1200", "1200.0", "1,200", "1.200", "１２００", "1.2E+03", "1.2K", "0.12万"]
)
def test_a_count_is_the_same_however_it_is_spelt(read, written):
    assert read(f"本文\tリポスト数\n火事\t{written}")[0].repost_count == 1200


def test_the_analytics_export_is_in_utc(read):
    [post] = read(f"ツイートID,ツイートの固定リンク,ツイート本文,時間\n{ID},,火事,2024-01-05 00:03")
    assert (post.network, post.id, post.created_at) == ("x", ID, WHEN)


@pytest.mark.parametrize("id", ["1441638296296190000", "1.44164E+18", "#N/A", "-"])
def test_a_spoilt_id_makes_no_duplicates(read, id):
    rows = ["火事,", "停電,", f"火事,https://twitter.com/taro/status/{ID}", "火事,"]
    fire, outage, linked, again = read("ID,本文,URL\n" + "\n".join(f"{id},{row}" for row in rows))
    assert again.id == fire.id != outage.id
    assert (linked.network, linked.id) == ("x", ID)


def test_ids_that_a_workbook_holds_as_numbers_make_no_duplicates(read):
    one, other = read(workbook(a=[["id", "text"], [float(ID), "火事"], [float(ID), "停電"]]))
    assert one.id != other.id


def test_every_sheet_with_posts_is_read(read):
    posts = read(
        workbook(a=[["本文"], ["火事"]], b=[["件数", "率"], [1, 2]], c=[["text"], ["停電"]])
    )
    assert [post.text for post in posts] == ["火事", "停電"]


def test_an_unquoted_comma_rejects_its_row(read):
    rejected, post = read("text,author\n煙,すごい,taro\n停電,hana")
    assert str(rejected).startswith("row 2: has 3 cells where the header has 2")
    assert post.text == "停電"


@pytest.mark.parametrize("header", ["あ,い", "本文,投稿内容", "text,text", "日時,メモ"])
def test_an_unclear_text_column_is_asked_for(read, header):
    content = f"{header}\n2024/1/5,火事\n2024/1/6,停電"
    with pytest.raises(UnclearColumns):
        read(content)
    assert [post.text for post in read(content, layout=Layout({"text": "2"}))] == ["火事", "停電"]


def test_a_table_may_have_no_header(read):
    posts = read("1,火事\n2,停電", layout=Layout({"text": "2", "id": "1"}, no_header=True))
    assert [(post.id, post.text) for post in posts] == [("1", "火事"), ("2", "停電")]


def test_a_column_that_is_not_there_is_named(read):
    with pytest.raises(UnreadableFile, match="“備考” is not the name or number"):
        read(CSV, layout=Layout({"text": "備考"}))


@pytest.mark.parametrize(
    "lines",
    [
        ["[速報] 停電した", "電車が止まった, 動かない", '"火事" だって', "内容", "=1+1"],
        ["煙がすごい, 火事かも"],
        ["{驚} 揺れた", "// 揺れた"],
    ],
)
def test_plain_text_is_a_post_a_line(read, lines):
    assert [post.text for post in read("\r\n\r\n".join(lines))] == lines


def test_lines_that_look_like_a_table_can_be_read_as_lines(read):
    assert read("煙,火事\n音,雷", layout=Layout(lines=True))[0].text == "煙,火事"


def test_a_web_page_is_not_taken_for_posts(read):
    with pytest.raises(UnreadableFile, match="HTML or XML"):
        read("<!DOCTYPE html>\n<title>Not found</title>")
