import io
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.tokens import estimate_tokens
from deepthink.sources.document import Unreadable
from deepthink.sources.reading.tables import describe_tables, read_table_document
from support.workbooks import compute, refusal, result, workbook

ROWS = [["Item", "Amount"], ["a", 10], ["b", 25]]


def read(data, source="book.xlsx"):
    return read_table_document(data, source=source, kind="local")


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in parts.items():
            zipped.writestr(name, content)
    return file.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = f'<table:table table:name="S">{rows}</table:table>'
    table = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{table}</office:document-content>",
        }
    )


def ods_cell(value, more=""):
    kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
    return f"<table:table-cell office:value-type={kind} {more}><text:p>{value}</text:p></table:table-cell>"


def test_each_block_repeats_the_title_and_header_and_knows_its_rows():
    rows = [["Stock"], [], ["Part", "Made", "Count"], *([f"part-{n}", date(2024, 1, 2), n] for n in range(4, 300))]
    passages = read(workbook({"Parts": [*rows, [], ["Note: counted by hand"]]})).passages
    for passage in passages[:-1]:
        first, last = passage["location"]["first"], passage["location"]["last"]
        assert passage["text"].startswith(f"# Parts\nStock\nPart | Made | Count\npart-{first} | 2024-01-02 | {first}\n")
        assert passage["text"].endswith(f"| {last}") and 120 <= estimate_tokens(passage["text"]) <= 250
    assert passages[-1]["text"].endswith("Note: counted by hand")
    assert (passages[0]["location"]["unit"], passages[0]["location"]["name"]) == ("rows", "Parts")


def test_csv_is_located_by_lines_and_keeps_its_cells():
    (passage,) = read(b'sep=;\r\nName;Note\r\nA;"one; two\nthree ""3"""\r\n\r\nB;007\r\n', "a.CSV").passages
    assert passage["text"] == 'Name | Note\nA | one; two\nthree "3"\nB | 007'
    assert passage["location"] == {"unit": "lines", "first": 3, "last": 6, "name": ""}


def test_wide_rows_and_long_cells_are_cut_and_keep_their_column_names():
    rows = [[f"measurement {n}" for n in range(150)], ["word " * 3000, *range(1001, 1150)]]
    document = read(workbook({"S": rows}))
    assert max(estimate_tokens(passage["text"]) for passage in document.passages) <= 270
    assert document.text.count("word") == 3000 and "measurement 149 [2]: 1149" in document.text


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Report\nExported,2024-01-31\nBy,finance\nItem,Kind,Amount\na,x,10\nb,y,25", "Amount"),
        (",,,\n,Item,,Amount\n,a,,10\n,,,\n,b,,25", "Amount"),
        ("売上表,単位：千円\n品目,金額\na,10\nb,25", "金額"),
        ("Item,Amount\n,(kg)\na,10\nb,25", "Amount"),
        (",2023,,2024,\nItem,Plan,Actual,Plan,Actual\na,1,2,3,10\nb,1,2,3,25", "2024 Actual"),
        ("Item,Sales,,Cost,\n,Q1,Q2,Q1,Q2\na,1,2,3,10\nb,1,2,3,25", "Cost / Q2"),
        ("Item,2023,2024\na,1,10\nb,2,25", "2024"),
        ("Item,金額（千円）\na,10\nb,25", "金額"),
        (",Amount\n0,10\n1,25", "Amount"),
        ("Item,Amount\na,pending\nb,35", "Amount"),
        ("Item,Date,Amount\na,2024-01-27,1900\nb,2024-01-28,-1865", "Amount"),
        ("Item,Count,Amount\na,2000,1900\nb,3,-1865", "Amount"),
        (",Amount\na,1900\nb,-1865", "Amount"),
        ("Item,Sales,\n,2023,2024\na,1,10\nb,2,25", "Sales 2024"),
        (",2023,2024\na,1,10\nb,2,25", "2024"),
        ("a,10\nb,25", "B"),
        ("Amount\n10\n25", "Amount"),
        ("Amount\n9,5\n25,5", "Amount"),
        ("Item,Kind,Amount\nFruit\na,x,10\n\nTools\nb,y,25", "Amount"),
        ("Item,Amount\na,10\nb,25\n\nStaff\nName,Age\nc,40", "Amount"),
        ("Item,Amount,,Name,Age\na,10,,c,40\nb,20,,Total,40\nd,5,,,", "Amount"),
        ("Ledger\nItem,Amount\na,10\nPage 1\n\nLedger\nItem,Amount\nb,25", "Amount"),
    ],
)
def test_the_table_is_found_however_it_is_laid_out(text, column):
    assert result(text, column) == 35


def test_tables_with_one_header_under_different_titles_stay_apart():
    data = workbook(
        {"S": [["Budget"], *ROWS, [], ["Actual"], ROWS[0], ["a", 7]], "Old": ROWS},
        lambda book, _: book.worksheets()[1].hide(),
    )
    assert '"S#1" (Budget: Item, Amount); "S#2" (Actual: Item, Amount); "Old"' in refusal(data)
    assert '"Old"' in refusal(data, sheet="Missing")
    text = compute(data, sheet="s#2").text
    assert "Result: 7" in text and "not included (rows 3-4)" in text
    assert "Old (hidden)" in compute(data, sheet="Old").text


def test_the_description_gives_what_a_calculation_needs():
    data = "単位：千円\n日付,部門,金額\n2024/4/1,営業,5\n2025/3/31,開発,7\n合計,,12\n".encode("cp932")
    assert describe_tables(data, "a.csv") == (
        "2 data rows (3-5); total rows, which calculations leave out: 1; title: 単位：千円; unit: 単位：千円\n"
        '  columns: "日付" date 2024-04-01 to 2025-03-31; "部門" text [営業, 開発]; "金額" number'
    )


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("0.0%", 0.155, "15.5 %"),
        ("#,##0,", 1234567, "1,234.567"),
        ('#,##0"千円"', 12, "12 千円"),
        ("0.00", 1.234, "1.234"),
    ],
)
def test_numbers_are_in_the_scale_that_the_sheet_shows(code, value, expected):
    data = workbook(
        {"S": [ROWS[0], ["a"]]}, lambda book, sheet: sheet.write(1, 1, value, book.add_format({"num_format": code}))
    )
    assert f"Result: {expected}\n" in compute(data).text


@pytest.mark.parametrize("saved", ["", 0])
def test_a_formula_without_its_result_is_not_zero(saved):
    data = workbook({"S": [*ROWS, ["c"]]}, lambda _, sheet: sheet.write_formula(3, 1, "=B2*2", None, saved))
    assert "Row 4 has a formula" in refusal(data)
    assert "c | #UNCALCULATED!" in read(data).text


def test_formulas_errors_and_merged_amounts():
    def finish(_, sheet):
        sheet.write_formula(3, 1, "=B2*2", None, 20)
        sheet.write_formula(4, 1, "=1/0", None, "#DIV/0!")
        sheet.merge_range(5, 1, 6, 1, 100)
        sheet.write_formula(7, 1, "=SUM(B2:B7)", None, 155)

    text = compute(workbook({"S": [*ROWS, ["c"], ["d"], ["e"], ["f"], ["Everything"]]}, finish)).text
    assert "Result: 155" in text and "#DIV/0!" in text and "merged" in text and "row 8: Everything" in text


def test_ods_with_merged_cells():
    rows = [
        "".join(map(ods_cell, ["Region", "Shop", "Amount"])),
        ods_cell("East", 'table:number-rows-spanned="2"') + ods_cell("a") + ods_cell(10),
        "<table:covered-table-cell/>" + ods_cell("b") + ods_cell(25),
    ]
    data = ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert "East | b | 25" in read(data, "a.ods").text


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: workbook({"S": ROWS}, lambda _, sheet: sheet.write(9000, 9000, 1)), "too_many_cells"),
        (
            lambda: ods(f'<table:table-row table:number-rows-repeated="9000000">{ods_cell(1)}</table:table-row>'),
            "too_many_cells",
        ),
        (lambda: b"a," * 3000 + b"\na" * 3000, "too_many_cells"),
        (lambda: workbook({"S": ROWS})[:900], "damaged"),
        (lambda: archive({"word/document.xml": "<a/>"}), "damaged"),
        (lambda: b"<html>", "damaged"),
        (lambda: workbook({"S": []}), "empty"),
        (lambda: b"", "empty"),
    ],
)
def test_what_cannot_be_read_has_a_reason(make, code):
    with pytest.raises(Unreadable) as raised:
        read(make(), "book.xls")
    assert raised.value.reason["code"] == f"tables.{code}"


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr("deepthink.sources.reading.archives.MAX_UNPACKED_MB", 1)
    assert "1 MB" in refusal(archive({"xl/sharedStrings.xml": " " * 2_000_000}))


def test_one_long_text_in_many_cells_is_refused_before_it_is_copied():
    assert "300 MB" in refusal(workbook({"S": [["x" * 32_000] * 100] * 100}))


CELLS = ["", "", "", "Total", "合計", "name", "単位：千円", "(kg)", "12", "1.234", "2024", "2024-01-02", "※ note", "-"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=6), min_size=1, max_size=9))
def test_no_cell_is_lost_whatever_the_layout(rows):
    data = "\n".join(["sep=,", "first", *map(",".join, rows)]).encode()
    text = read(data, "a.csv").text
    assert all(cell in text for row in rows for cell in row)
    assert describe_tables(data, "a.csv")


def test_real_files(data_dir):
    files = data_dir / "office_files" / "files"
    assert "affc7dad-52dc-4b98-9b5d-51e65d8a8ad0" in read((files / "test.xlsx").read_bytes()).text
    assert "髙橋淳" in read((files / "test_mskanji.csv").read_bytes(), "a.csv").text
