import io
from datetime import UTC, datetime

import pytest
from openpyxl import load_workbook

from newsroom.formats.tables import TABLE_FORMATS
from newsroom.rules.models import Phrase
from newsroom.rules.phrase_files import PhraseReader, export_chunks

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
    texts = [*FORMULAS, "007", 'a,"b";c', "#櫓"]
    made = Phrase.objects.bulk_create(
        Phrase(kind="idiom", text=text, expires_at=LATER) for text in texts
    )
    file = b"".join(export_chunks(Phrase.objects.filter(id__gte=made[0].pk), format))
    assert rows(read(file)) == [(text, "idiom", LATER) for text in texts]
    if format == "xlsx":
        assert {cell.data_type for cell in load_workbook(io.BytesIO(file)).active["A"]} == {"s"}
    else:
        assert all(f'"\'{text}"' in file.decode() for text in FORMULAS)
