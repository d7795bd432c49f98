import csv
import gzip
import io
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from newsroom.formats import unpacking
from newsroom.formats.tables import (
    TABLE_FORMATS,
    UnreadableFile,
    read_rows,
    table_chunks,
    writing,
    xml_parts,
)

TABLE = [["名前", "住所"], ["髙橋①", "駅前の,\nビル"]]
CSV = '名前,住所\r\n\r\n髙橋①,"駅前の,\nビル"\r\n,\r\n'
TSV = '名前\t住所\n髙橋①\t"駅前の,\nビル"\n'
RISKY = ["=1+1", "+81", "-1", "@a", " =1", "＝1", "\t=1", "1441638296296194049", "007"]


def cells(content):
    return [row.cells for row in read_rows(io.BytesIO(content))]


def written(format, rows):
    return b"".join(table_chunks(format, ["a", "b"], rows))


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.encode("utf-8-sig"),
        CSV.encode("cp932"),
        TSV.encode("utf-16"),
        TSV.replace("\t", ";").encode(),
        ("sep=|\n" + TSV.replace("\t", "|")).encode(),
        gzip.compress(CSV.encode("cp932")),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert cells(content) == TABLE


def test_a_list_is_not_cut_at_a_stray_semicolon():
    phrases = ["Steins;Gate", "火の車", "炎上", "飛び火"]
    assert cells("\n".join(phrases).encode()) == [[phrase] for phrase in phrases]


def test_a_stray_quote_costs_one_row():
    rows = list(read_rows(io.BytesIO(b'a,b\n1,"open\n2,x\n3,"y"\n')))
    assert [row.cells for row in rows] == [["a", "b"], [], ["2", "x"], ["3", "y"]]
    assert (rows[1].number, "quotation mark" in rows[1].problem) == (2, True)


def test_unquoted_tsv_keeps_its_quotes():
    assert cells(b'a\tb\n1\t"hot" he said\n')[1] == ["1", '"hot" he said']


@pytest.mark.parametrize("format", TABLE_FORMATS)
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.text() | st.text("'=+-@\r\n\t\",; 01_x"), max_size=8))
@example([*RISKY, "'=1", "a\r\nb", "_x000D_", "_x0041\r", "👨‍👩‍👧", "#N/A"])
def test_what_is_written_reads_back(format, texts):
    rows = [[text, "end"] for text in texts]
    assert cells(written(format, rows)) == [["a", "b"], *rows]


def test_csv_holds_no_formula_and_no_bare_long_number():
    content = written("csv", [[text, -1.5] for text in RISKY]).decode()
    assert content.startswith("\ufeff")
    assert list(csv.reader(io.StringIO(content)))[1:] == [[f"'{text}", "-1.5"] for text in RISKY]


def test_xlsx_holds_text_as_text():
    sheet = load_workbook(io.BytesIO(written("xlsx", [[text, 1] for text in RISKY]))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(t, "s") for t in RISKY]


def test_a_time_is_written_in_the_desks_zone():
    content = written("csv", [[datetime(2026, 3, 1, tzinfo=UTC), None]])
    assert cells(content)[1] == ["2026-03-01 09:00:00+09:00"]


def test_rows_beyond_a_full_sheet_go_on_the_next(monkeypatch):
    monkeypatch.setattr(writing, "MAX_SHEET_ROWS", 3)
    book = load_workbook(io.BytesIO(written("xlsx", [[number, 0] for number in range(3)])))
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [["a", 0, 1], ["a", 2]]


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("posts.csv", CSV)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(100), "old xls"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not text"),
        (zipped(), "unpack it"),
        (gzip.compress(gzip.compress(CSV.encode())), "not text"),
    ],
    ids=["xls", "picture", "zip", "gzipped twice"],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        cells(content)


def test_a_file_of_padding_is_refused():
    with pytest.raises(UnreadableFile, match="500 times its size"):
        unpacking.unpack(io.BytesIO(gzip.compress(b" " * 40 * 2**20))).read()


def test_unpacking_stops_at_its_limits(monkeypatch):
    monkeypatch.setattr(xml_parts, "MAX_WORKBOOK_BYTES", 1_000)
    with pytest.raises(UnreadableFile, match="holds more than"):
        cells(written("xlsx", []))
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(UnreadableFile, match="holds more than"):
        cells(gzip.compress(b"a,b\n" * 1_000))
