import io
import tracemalloc
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from newsroom.formats.tables import UnreadableFile, read_rows, table_chunks
from tests.newsroom.formats.workbooks import shared, shared_row, xlsx

MB = 2**20
NUMBER = "<row><c><v>1</v></c></row>"


def cells(content):
    return [row.cells for row in read_rows(io.BytesIO(content))]


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_values_read_as_excel_shows_them(epoch):
    shown = {
        datetime(2024, 1, 5, 9, 3): "2024-01-05 09:03:00",
        date(2024, 1, 5): "2024-01-05",
        time(9, 3): "09:03:00",
        timedelta(hours=2): "2:00:00",
        None: "",
        12.0: "12",
        -0.25: "-0.25",
        True: "True",
        "#N/A": "#N/A",
        " 火事 ": " 火事 ",
    }
    book = Workbook()
    book.epoch = epoch
    book.active.append(["hidden"])
    book.active.sheet_state = "hidden"
    book.create_sheet().append(list(shown))
    book.save(file := io.BytesIO())
    assert cells(file.getvalue()) == [list(shown.values())]


def test_runs_are_joined_without_furigana_or_formulas():
    strings = "<si><r><t>火</t></r><r><t>事</t></r><rPh><t>カジ</t></rPh></si><si/>" + shared("煙")
    formula = '<x:row r="7"><x:c r="B7" t="str"><x:f>A1</x:f><x:v>火事</x:v></x:c></x:row>'
    rows = read_rows(io.BytesIO(xlsx(shared_row(2, 1, 0) + formula, strings=strings)))
    assert [(row.number, row.cells) for row in rows] == [(1, ["煙", "", "火事"]), (7, ["", "火事"])]


def test_a_text_that_is_long_once_escaped_is_written_whole():
    text = " =" + "火\r\n" * 9_000
    assert cells(b"".join(table_chunks("xlsx", ["text"], [[text]]))) == [["text"], [text]]


REFUSED = {
    "giant cell": (lambda: xlsx(f"<row><c><v>{'1' * 2 * MB}</v></c></row>"), "1,048,576 char"),
    "giant string of runs": (
        lambda: xlsx(
            shared_row(0), strings=f"<si>{('<r><t>' + 'a' * 999 + '</t></r>') * 2000}</si>"
        ),
        "1,048,576 char",
    ),
    "one string in every cell": (
        lambda: xlsx(shared_row(*[0] * 9_000), strings=shared("a" * 30_000)),
        "1,048,576 char",
    ),
    "wide row": (lambda: xlsx(f"<row>{'<c/>' * 20_000}</row>"), "more columns"),
    "distant row": (lambda: xlsx('<row r="2000000"/>'), "more rows"),
    "many sheets": (lambda: xlsx(*[NUMBER] * 1_001), "too many sheets"),
    "many styles": (
        lambda: xlsx(NUMBER, styles=f"<cellXfs>{'<xf/>' * 70_000}</cellXfs>"),
        "styles",
    ),
    "many parts": (lambda: xlsx(NUMBER, pictures=9_000), "pictures"),
    "giant tag": (lambda: xlsx(f'<row a="{"a" * 3 * MB}"/>'), "damaged"),
    "deep nesting": (lambda: xlsx("<a>" * 200 + "</a>" * 200), "damaged"),
    "many names": (lambda: xlsx("".join(f"<a{n}/>" for n in range(20_000))), "damaged"),
    "entities": (lambda: xlsx(NUMBER, prolog='<!DOCTYPE a [<!ENTITY b "c">]>'), "damaged"),
    "bzip2": (lambda: xlsx(NUMBER, method=zipfile.ZIP_BZIP2), "damaged"),
    "missing string": (lambda: xlsx(shared_row(1), strings=shared("a")), "damaged"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_workbook_past_a_limit_is_refused(case):
    make, cause = REFUSED[case]
    with pytest.raises(UnreadableFile, match=cause):
        cells(make())


def test_shared_strings_are_read_only_as_far_as_needed():
    content = xlsx(shared_row(0), strings=shared("火事") + shared("a") * 9_000 + "<broken")
    assert cells(content) == [["火事"]]


def test_shared_strings_are_not_held_in_memory():
    texts = [f"{number:030000}" for number in range(1_000)]
    file = io.BytesIO(xlsx("".join(map(shared_row, range(1_000))), strings=shared(*texts)))
    cells(xlsx(NUMBER))  # imports openpyxl
    tracemalloc.start()
    try:
        assert all(row.cells == [text] for row, text in zip(read_rows(file), texts, strict=True))
        assert tracemalloc.get_traced_memory()[1] < 10 * MB
    finally:
        tracemalloc.stop()
