import hashlib
import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.workbooks import compute, refusal, result, workbook

SALES = """Date,Region,Amount
2024-01-05,East,110
2024-01-31 18:30,West,23
2024-02-01,east ,47
2025-03-01,North,1900
"""


def amounts(*cells, delimiter="\t"):
    return f"Item{delimiter}Amount\n" + "".join(f"item {at}{delimiter}{cell}\n" for at, cell in enumerate(cells))


def dated(*cells):
    return "Date\tAmount\n" + "".join(f"{cell}\t{10**at}\n" for at, cell in enumerate(cells))


def test_the_passage_says_what_was_computed_and_what_was_not():
    data = "Spend (in thousands)\nVendor,Kind,Amount\nA,x,0.1\nB,x,0.2\nC,y,5\nD,x,\nE,x,#N/A\nTotal,,5.3\n"
    (passage,) = compute(data, where=[("kind", "=", "X")]).passages
    assert passage["computed"] and passage["file_hash"] == hashlib.sha256(data.encode()).hexdigest()
    assert passage["location"] == {"unit": "lines", "first": 3, "last": 8, "name": ""}
    for fact in ('sum of "Amount"', "in thousands", 'Kind = "X"', "Result: 0.3\n", "Rows used: 2", "filters: 1"):
        assert fact in passage["text"]
    for fact in ("blank: 1 (row 6", "1 (row 7: E | x | #N/A)", "counted twice: 1 (row 8: Total | 5.3)"):
        assert fact in passage["text"]


def test_a_japanese_ledger_with_merged_headers_and_subtotals():
    chance = random.Random(1)
    rows = [["2024年度 経費明細"], ["", "", "", "", "（単位：千円）"], [], ["部門", "計上日", "取引先", "金額"]]
    rows.append(["", "", "", "予算", "実績"])
    merges, expected = [(3, 0, 4, 0), (3, 1, 4, 1), (3, 2, 4, 2), (3, 3, 3, 4)], Counter()
    for department in ("営業", "設計", "会計", "総務"):
        merges.append((len(rows), 0, len(rows) + 499, 0))
        spent = [chance.randint(-50, 9000) for _ in range(500)]
        for at, amount in enumerate(spent):
            day = date(2024, 4, 1) + timedelta(chance.randrange(365))
            written = f"▲{-amount}" if amount < 0 else f"{amount:,}" if at % 7 == 0 else amount
            rows.append(["" if at else department, day, chance.choice(["山田時計", "佐藤設計", "東和"]), 9, written])
            expected[department] += amount
            expected["下期"] += amount * (department == "設計" and day >= date(2024, 10, 1))
        rows.append([f"{department}計", "", "", 4500, sum(spent)])
    total = expected.total() - expected["下期"]
    rows += [["合　計", "", "", 18000, total], [], ["※ 税抜"]]

    def merge(_, sheet):
        for top, left, bottom, right in merges:
            sheet.merge_range(top, left, bottom, right, rows[top][left])

    data = workbook({"明細": rows}, merge)
    text = compute(data, "実績", by=[("部門", "value")], language="ja").text
    for fact in (
        "「金額 / 実績」の合計",
        "単位：千円",
        f"全体: {total:,}（2,000 行）",
        f"会計: {expected['会計']:,}",
        "5 行（",
    ):
        assert fact in text
    assert result(data, "実績", where=[("部門", "=", "設計"), ("計上日", ">=", "令和6年10月1日")]) == expected["下期"]
    assert '"金額 / 予算", "金額 / 実績"' in refusal(data, "金額")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 2080),
        ({"operation": "mean"}, 520),
        ({"operation": "median"}, Decimal("78.5")),
        ({"operation": "min"}, 23),
        ({"operation": "max"}, 1900),
        ({"operation": "count", "column": None}, 4),
        ({"column": " AMOUNT", "sheet": "Sheet1"}, 2080),
        ({"where": [("Region", "=", "East")]}, 157),
        ({"where": [("Region", "=", "East"), ("Region", "=", "West")]}, 180),
        ({"where": [("Region", "!=", "East")]}, 1923),
        ({"where": [("Region", "contains", "st")]}, 180),
        ({"where": [("Amount", ">", "100")]}, 2010),
        ({"where": [("Date", "<=", "2024-01-31")]}, 133),
        ({"where": [("Date", "<=", "2024-02")]}, 180),
        ({"where": [("Date", ">", "2024")]}, 1900),
    ],
)
def test_operations_and_filters(options, expected):
    assert result(SALES, **options) == expected


def test_groups_are_bounded_and_add_up():
    assert "- 2024-01: 133 (rows: 2)\n- 2024-02: 47" in compute(SALES, by=[("Date", "month")]).text
    text = compute(amounts(*range(1, 101)), by=[("Item", "value")]).text
    assert "- item 99: 100" in text and "other 60 together: 1,830" in text and "together: 5,050" in text


def test_an_inexact_mean_and_an_empty_selection_say_so():
    assert "≈ 1.33333" in compute(amounts(1, 1, 2), operation="mean").text
    assert "no result" in compute(SALES, where=[("Date", "=", "2030")]).text


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,200", "300"], "1500"),
        (["$1,200.50", "-$200", "($0.50)", "$(5)", "7"], "1002"),
        (["▲1,200", "△300", "−5", "10-", "(1,000)"], "-2515"),
        (["１，２００円", "¥300", "5"], "1505"),
        (["1.234,5", "1.000", "0,5"], "2235"),
        (["1 234,50 €", "2\u202f000 €"], "3234.5"),
        (["1'200.5", "1,00,000"], "101200.5"),
        (["1.234", "0.5"], "1.734"),
        (["12.5%", "10 %"], "22.5"),
        (["1e3", "'5", '="007"'], "1012"),
        (["5", "-", "N/A", "pending", "NaN"], "5"),
        (["99999999999999999999999999999999.01", "0.01"], "99999999999999999999999999999999.02"),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    assert result(amounts(*cells)) == Decimal(expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["5", "1.234"],
        ["5", "1,200", "3,400", "1,20"],
        ["2.5", "1,5", "3.5"],
        ["5", "about 12"],
        ["5", "10-12"],
        ["5", "100¹"],
        ["5", "=A1*2"],
        ["$5", "€6"],
        ["5", "6k"],
        ["500円", "3万円"],
        ["0.5", "20%"],
    ],
)
def test_a_doubtful_number_is_refused_by_row_and_value(cells):
    reason = refusal(amounts(*cells))
    assert "ow 3" in reason and cells[1] in reason


@pytest.mark.parametrize(
    "cell",
    [
        *("2024/4/3", "2024.04.03", "20240403", "２０２４年４月３日（水）", "令和6年4月3日", "R6.4.3", "3.4.2024"),
        *("3 April 2024", "Apr 3, 2024", "03-Apr-24", "2024-04-03T23:59:00+09:00", "Wed, 3 Apr 2024"),
    ],
)
def test_dates_as_people_write_them(cell):
    assert result(dated(cell, "平成元年1月8日"), where=[("Date", "=", "2024-04-03")]) == 1


def test_the_column_settles_the_order_of_a_date_or_nothing_does():
    february = [("Date", "=", "2024-02")]
    assert result(dated("01/02/2024", "02/01/2024", "13/01/2024"), where=february) == 1
    assert result(dated("01/02/2024", "02/01/2024", "01/13/2024"), where=february) == 10
    assert 'Row 2 has "01/02/2024"' in refusal(dated("01/02/2024", "02/01/2024"), where=february)
    assert "less exact" in refusal(dated("2024年2月"), where=[("Date", ">", "2024-02-10")])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,x,10|B,x,25|Total,,35", 35),
        ("A,x,10|B,x,25|Total,,99", 35),
        ("Total,,35|A,x,10|B,x,25", 35),
        ("A,x,10|B,x,25|,,35", 35),
        ("A,x,10|B,x,25|,,7", 42),
        ("A,x,10|A,y,25|A Total,,35|B,x,4|B Total,,4|Grand Total,,39", 39),
        ("東,x,10|東,y,25|東,小計,35|西,x,4|西,計,4|総合計,,39", 39),
        ("A,x,1000|B,x,2500|年間計,,3501", 3500),
        ("A,x,10|B,x,25|Total expenses,,35|Average,,17.5", 35),
        ("A,x,10|うち海外,x,4|B,x,25", 35),
        ("A,x,10|B,x,25|Total Energies,x,35", 70),
        ("A,x,10|Total Energies,x,500|Colgate Total,x,3|Total,x,2", 515),
        ("A,x,10|会計,x,25|時計,x,7|うちだ商店,x,1", 43),
        ("A,Good,10|B,Average,25|C,Poor,7", 42),
        ("A,Total,35|A,Men,10|A,Women,25|B,Total,9|B,Men,4|B,Women,5", 44),
        ("A,x,10|Name,Kind,Amount|B,x,25||C,x,1|Source: ledger", 36),
    ],
)
def test_nothing_is_counted_twice_and_no_record_is_taken_for_a_total(rows, expected):
    assert result("Name,Kind,Amount\n" + rows.replace("|", "\n")) == expected


def test_a_row_that_may_be_a_total_is_left_to_the_caller():
    data = "Name,Amount\nA,100\nB,250\nC,30\nD,41\nCompany,421\n"
    assert "Row 6 (Company | 421) may be a total" in refusal(data)
    assert result(data, where=[("Name", "!=", "Company")]) == result(data, where=[("Name", "=", "Company")]) == 421
    assert result("Name,Amount\nA,1\nB,2\nTotal,3\n", where=[("Name", "=", "Total")]) == 3


def test_a_remark_that_mentions_a_total_leaves_its_row_alone():
    assert result("Name,Amount,備考\nA,10,\nB,25,4月分合計\n") == 35


def test_labels_written_once_for_a_group_cover_its_rows():
    data = "Region,Shop,Amount\nEast,a,1\n,b,20\nWest,c,300\n,d,4000\n"
    text = compute(data, where=[("Region", "=", "East")]).text
    assert "Result: 21" in text and "read as the label above" in text


def test_marks_and_words_count_as_values_in_a_column_of_text():
    assert result("Name,Done\na,x\nb,\nc,none\nd,yes\n", "Done", "count") == 3


def test_currencies_are_never_added_together():
    data = "Item,Currency,Amount\na,USD,1\nb,JPY,200\nc,USD,3\n"
    assert '"JPY", "USD"' in refusal(data)
    assert "Result: 4 USD" in compute(data, where=[("Currency", "=", "USD")]).text
    assert "204" not in compute(data, by=[("Currency", "value")]).text


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (SALES, {"column": "Price"}, '"Date", "Region", "Amount"'),
        (SALES, {"column": "Region"}, "not a column of numbers"),
        (SALES, {"where": [("Region", "!=", "Eest")]}, '"West"'),
        (SALES, {"where": [("Amount", ">", "1k")]}, "same unit"),
        (SALES, {"where": [("Date", ">", "last year")]}, "YYYY-MM-DD"),
        ("Item,Amount\na,5\nb,1,200\nc,7\n", {}, "Line 3"),
        ('Item,Amount\na,5\n"b,6\nc,7\n', {}, "Line 3"),
        ("Item,Kind,Amount,Count\na,x,5,1\nb,6,2\nc,x,7,1\n", {}, "Line 3"),
        ("Item,Amount\na,10\n\nb,waived\nc,25\n", {}, "Several tables"),
        ("Month,Amount\nApr,10\nMay,25\nQ1,35\nJul,4\nAug,5\nQ2,9\n", {}, "Row 4 (Q1 | 35) may be a total"),
        ("Place,Amount\nEast,35\na,10\nb,25\nWest,9\nc,4\nd,5\n", {}, "Row 2 (East | 35) may be a total"),
        ("部門,Amount\n営業,10\n全社,50\n開発,25\n", {}, "may be a total"),
        ("Item,単位,Amount\na,千円,10\nb,円,25\n", {}, '"円", "千円"'),
        ("Item;Amount\na;1,200\nb;7\n", {}, "Row 2"),
    ],
)
def test_a_refusal_says_what_to_change(data, options, reason):
    assert reason in refusal(data, **options)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    groups=st.lists(st.lists(st.integers(-(10**8), 10**8), min_size=1, max_size=4), min_size=1, max_size=3),
    delimiter=st.sampled_from(",;\t|"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    title=st.sampled_from(["", "Ledger\n", "Ledger, 2024\n\n"]),
    subtotal=st.sampled_from([None, "Subtotal", "小計", "Total"]),
)
def test_any_way_of_saving_gives_the_same_sum(groups, delimiter, marks, title, subtotal):
    def line(name, kind, cents):
        number = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
        return delimiter.join([name, kind, f'"{number}"'])

    lines = [delimiter.join(["Name", "Kind", "Amount"])]
    for group in groups:
        lines += [line("shop", "food", cents) for cents in group]
        lines += [line(subtotal, "", sum(group))] if subtotal else []
    assert result(title + "\n".join(lines)) == Decimal(sum(map(sum, groups))) / 100
