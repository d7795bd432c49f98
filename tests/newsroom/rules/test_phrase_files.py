import io
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook, load_workbook

from newsroom.formats.tables import TABLE_FORMATS
from newsroom.rules.adding import add_phrases
from newsroom.rules.models import Phrase
from newsroom.rules.phrase_files import PhraseReader, export_chunks
from newsroom.rules.rulebook import load_rulebook

LATER = datetime(2099, 1, 30, 20, tzinfo=UTC)
FORMULAS = ["=1+1", "+アンチ", "-ism", "@home", "＝恋"]


def read(content, name="list.csv"):
    reader = PhraseReader("tv")
    reader.read_file(io.BytesIO(content), name)
    return reader


def rows(reader):
    return [(phrase.text, phrase.kind, phrase.expires_at) for phrase in reader.phrases]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# 今期のドラマ\r\n#櫓の番人　\r\n\r\n半鐘の夜, ふたたび\r\n"),
        ("a.csv", '櫓の番人\n"半鐘の夜, ふたたび"'),
        ("a.txt", "```text\n櫓の番人\n半鐘の夜, ふたたび\n```"),
        ("a.csv", "番号;タイトル;メモ\n1;櫓の番人;日曜\n;;\n2;半鐘の夜, ふたたび;\n"),
        ("a.txt", " List \tText\nTV programme\t櫓の番人\n List \tText\n\t半鐘の夜, ふたたび\n"),
    ],
)
def test_lists_as_people_save_them(name, content, encoding):
    reader = read(content.encode(encoding), name)
    assert rows(reader) == [("櫓の番人", "tv", None), ("半鐘の夜, ふたたび", "tv", None)]
    assert reader.skipped == []


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()  # its own first sheet stays empty
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(file)
    return file.getvalue()


def test_every_sheet_is_read_or_named():
    reader = read(
        workbook(
            メモ=[["毎週更新すること"]],
            今期=[["ドラマ名", "期限"], ["櫓の番人", datetime(2099, 1, 31, 5)]],
            来期=[["種類", "タイトル"], ["アニメ", "半鐘の夜"], ["ラジオ", "深夜便"]],
            ゲーム=[["夜回り日記"]],
        )
    )
    assert rows(reader) == [
        ("櫓の番人", "tv", LATER),
        ("半鐘の夜", "virtual", None),
        ("夜回り日記", "virtual", None),
    ]
    assert [where.partition(":")[0] for where, _ in reader.skipped] == [
        "メモ · Row 1",
        "来期 · Row 3",
    ]
    assert len(read(workbook(A=[["櫓の番人"]], B=[["半鐘の夜"]])).phrases) == 2


@pytest.mark.parametrize("header", ["", "text\n"])
@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("#火曜の消防士", ["火曜の消防士"]),
        ("『霧の消防艇』", ["霧の消防艇"]),
        ("「＃霧の消防艇」", ["霧の消防艇"]),
        ("#火曜の消防士 #霧の消防艇", ["火曜の消防士", "霧の消防艇"]),
        ("＃火曜の消防士＃霧の消防艇", ["火曜の消防士", "霧の消防艇"]),
        ("『火曜の消防士』、　#霧の消防艇", ["火曜の消防士", "霧の消防艇"]),
        ("「火曜の消防士」・【霧の消防艇】", ["火曜の消防士", "霧の消防艇"]),
        ('"#火曜の消防士\n#霧の消防艇"', ["火曜の消防士", "霧の消防艇"]),
        ("『ぷっ』すま", ["『ぷっ』すま"]),
        ("夜回り日記 #3", ["夜回り日記 #3"]),
        ("恋するC#入門", ["恋するC#入門"]),
    ],
)
def test_signs_and_brackets_are_no_part_of_a_phrase(header, line, texts):
    assert [phrase.text for phrase in read(f"{header}{line}".encode()).phrases] == texts


def test_a_list_loses_its_bullets():
    reader = read("・櫓の番人\n- 『半鐘の夜』\n3. **夜回り**\n2.43 排球部".encode(), "a.txt")
    assert [phrase.text for phrase in reader.phrases] == [
        "櫓の番人",
        "半鐘の夜",
        "夜回り",
        "2.43 排球部",
    ]


def test_a_phrase_that_comes_from_no_file_is_made_bare_too(team_lead):
    texts = ["『霧の消防艇』", "#火曜の消防士", "#櫓の番人 #半鐘の夜"]
    outcome = add_phrases([Phrase(kind="tv", text=text) for text in texts], team_lead)
    found = load_rulebook().lexicon.find_phrases("ドラマ霧の消防艇と火曜の消防士を見た")
    assert [span.text for span in found] == ["霧の消防艇", "火曜の消防士"]
    assert [cause for _, cause in outcome.refused] == [
        "This is several phrases. Add each by itself."
    ]


@pytest.mark.parametrize(
    "header", ["ドラマ名", "ＴＶ番組名", "アニメタイトル", "作品名（必須）", "ハッシュタグ"]
)
def test_headers_and_lists_as_people_name_them(header):
    reader = read(f"{header},種類\n櫓,ドラマ\n鐘,アニメ\n霧,ﾃﾚﾋﾞ\n艇,映画\n".encode())
    assert [phrase.kind for phrase in reader.phrases] == ["tv", "virtual", "tv", "virtual"]
    assert reader.skipped == []


def test_a_second_column_of_phrases_is_not_dropped_silently():
    [(_where, cause)] = read("ドラマ名,アニメ名\n櫓の番人,半鐘の夜\n".encode()).skipped
    assert "only “ドラマ名” is read" in cause


@pytest.mark.parametrize(
    ("written", "time"),
    [
        *[
            (day, "23:59:59")
            for day in ("2099-01-31", "2099.1.31", "2099年1月31日(土)", "20990131")
        ],
        ("72716", "23:59:59"),
        ("72716.25", "06:00:00"),
        *[(at, "00:00:00") for at in ("2099/1/31 0:00", "2099年1月31日0時", "209901310000")],
    ],
)
def test_a_date_alone_expires_at_the_end_of_that_day(written, time):
    [phrase] = read(f"text,期限\n櫓の番人,{written}".encode()).phrases
    assert phrase.expires_at == datetime.fromisoformat(f"2099-01-31 {time}+09:00")


def test_every_row_that_is_not_taken_is_named():
    reader = read(
        "今期の番組\ntext,list,expires\n櫓の番人,idiom,2099/1/31 5:00\n半鐘,radio,\n"
        "夜回り,tv,01/02/2099\n".encode()
    )
    assert rows(reader) == [("櫓の番人", "idiom", LATER)]
    assert [where[:5] for where, _cause in reader.skipped] == ["Row 1", "Row 4", "Row 5"]
    assert not read("1,櫓の番人\n2,半鐘の夜\n".encode()).phrases


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_an_export_reads_back_exactly_and_holds_no_formula(db, format):
    texts = [*FORMULAS, "007", 'a,"b";c', "『ぷっ』すま"]
    made = Phrase.objects.bulk_create(
        Phrase(kind="idiom", text=text, expires_at=LATER) for text in texts
    )
    file = b"".join(export_chunks(Phrase.objects.filter(id__gte=made[0].pk), format))
    assert rows(read(file)) == [(text, "idiom", LATER) for text in texts]
    if format == "xlsx":
        assert {cell.data_type for cell in load_workbook(io.BytesIO(file)).active["A"]} == {"s"}
    else:
        assert all(f'"\'{text}"' in file.decode() for text in FORMULAS)
