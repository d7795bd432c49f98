"""Sheets as offices keep them."""

import io
from datetime import datetime, time, timedelta

import pytest
from django.utils import timezone
from openpyxl import Workbook

LINK = "https://x.com/taro/status/1743060513427779585"


def times(posts):
    return [
        post.created_at and f"{timezone.localtime(post.created_at):%y%m%d %H:%M}" for post in posts
    ]


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("day", "clock", "expected"),
    [
        ("2024/1/31", "25:10", "240201 01:10"),
        ("2024/12/31", "24:00", "250101 00:00"),
        ("2024年1月5日(金)", "２５時１０分", "240106 01:10"),
        ("2024/1/5", "午後9時半ごろ", "240105 21:30"),
        ("2024/1/5", "夜9時", "240105 21:00"),
        ("2024/1/5", "正午", "240105 12:00"),
        ("2024/1/5 0:00", "9:03", "240105 09:03"),
        ("20240105", "0903", "240105 09:03"),
        ("45296", "0.377083333", "240105 09:03"),
        ("2024/1/5", "1899/12/30 9:03:00", "240105 09:03"),
        ("2024/1/5", "夕方", "240105 00:00"),
        ("不明", "9:03", None),
    ],
)
def test_a_date_is_joined_with_its_time_of_day(read, day, clock, expected):
    assert times(read(f"日付,時刻,本文\n{day},{clock},火事")) == [expected]


@pytest.mark.parametrize("below", ["", "〃", "同上", "↑"])
def test_a_date_runs_on_until_the_next(read, below):
    rows = [
        "2024/1/1,25:10",
        f"{below},16:20",
        "2024/1/2,8:00",
        f"{below},9:00",
        "不明,9:00",
        ",9:05",
    ]
    posts = read("日付,時刻,本文\n" + "".join(f"{row},火事\n" for row in rows))
    assert times(posts) == [
        "240102 01:10",
        "240101 16:20",
        "240102 08:00",
        "240102 09:00",
        None,
        None,
    ]


def test_one_column_may_leave_out_the_date_or_the_whole_time(read):
    cells = ["2024/1/1 16:12", "16:20", "〃 16時半", "〃", ""]
    posts = read(
        "日時,投稿者,本文\n"
        + "".join(f"{cell},{'〃' if n else 'a'},火事\n" for n, cell in enumerate(cells))
    )
    assert times(posts) == ["240101 16:12", "240101 16:20", *["240101 16:30"] * 3]
    assert {post.author for post in posts} == {"a"}


def test_a_programs_empty_time_stays_empty(read):
    assert times(read("created_at,text\n2024-01-01 16:12,火事\n,停電")) == ["240101 16:12", None]


def test_a_title_or_a_heading_dates_the_rows_below(read):
    posts = read(
        "2024年1月1日 夜勤\n時刻,投稿者,本文\n16:12,a,火事\n2024/1/2,,\n8:00,b,停電\n合計,,2件\n"
    )
    assert times(posts) == ["240101 16:12", "240102 08:00"]


def test_merged_cells_hold_for_each_of_their_rows(read):
    sheet = (book := Workbook()).active
    sheet.append(["日付", "時刻", "投稿者", "本文"])
    sheet.append([datetime(2024, 1, 1), time(16, 12), "taro", "火事"])
    sheet.append([None, timedelta(hours=25, minutes=10), None, "停電"])
    sheet.append([None, time(18, 5), None, "断水"])
    sheet.merge_cells("A2:A4"), sheet.merge_cells("C2:C3")
    posts = read(saved(book))
    assert times(posts) == ["240101 16:12", "240102 01:10", "240101 18:05"]
    assert [post.author for post in posts] == ["taro", "taro", ""]


def test_a_cells_hyperlink_is_the_posts_link(read):
    sheet = (book := Workbook()).active
    for row in (
        ["本文", "リンク"],
        ["火事", "開く"],
        ["停電"],
        ["断水", f'=HYPERLINK("{LINK}","開く")'],
    ):
        sheet.append(row)
    sheet["B2"].hyperlink = "https://board.example/?a=1&b=2"
    sheet["A3"].hyperlink = LINK
    assert [post.url for post in read(saved(book))] == [
        "https://board.example/?a=1&b=2",
        LINK,
        LINK,
    ]


@pytest.mark.parametrize(
    "content",
    [
        "名前,ID,本文\n山田,@yamada,火事",
        "名前,ID,本文\n山田,yamada,火事",
        "ユーザー名,ユーザーID,本文\n山田,yamada,火事",
        "投稿者,本文\n山田（@yamada）,火事",
        "投稿者,URL,本文\n山田,https://x.com/yamada/status/1743060513427779585?s=20,火事",
        "user_name,user_screen_name,text\n山田,yamada,火事",
    ],
)
def test_the_handle_is_told_from_the_display_name(read, content):
    [post] = read(content)
    assert (post.author, post.author_name) == ("yamada", "山田")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("2024年1月 受付簿\n日付,時刻,本文\n1月5日(金),9:03,火事", ["240105 09:03"]),
        (
            "令和6年1月分\n日時,本文\n12/31 23:50,火事\n2日 9時,停電",
            ["231231 23:50", "240102 09:00"],
        ),
        ("2024年の記録\n日付,本文\n12/31,火事\n2日,停電", ["241231 00:00", None]),
        ("令和5年度\n日付,本文\n1/5,火事", [None]),
        ("受付_20240105\n時刻,本文\n9:03,火事", ["240105 09:03"]),
        ("年,月,日,時,分,本文\n2024,1,5,9,3,火事\n,,6,25,,停電", ["240105 09:03", "240107 01:00"]),
        ("年,月,日,時刻,本文\n令和6年,1月,5日,9時半,火事", ["240105 09:30"]),
        ("日付,時刻,本文\n2024/1/5,9:03,火事\n,,停電", ["240105 09:03"] * 2),
        ("発生日,発生時刻,内容\n2024/1/5,9:03?,火事", ["240105 09:03"]),
        ("日時,本文\n2024/1/5 9:03 (JST),火事\n2024/1/5 0:03(UTC),停電", ["240105 09:03"] * 2),
        ("日時,本文\nFri Jan 05 2024 09:03:00 GMT+0900 (Japan Standard Time),a", ["240105 09:03"]),
        ("|日時|本文|\n|---|:---|\n|2024/1/5 9:03|火事|", ["240105 09:03"]),
    ],
)
def test_a_date_is_put_together_from_what_the_sheet_states(read, content, expected):
    assert times(read(content)) == expected
