"""Workbooks and calculations for the tests of tables."""

import io
import re
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter

from deepthink.domain.calculation import Calculation, Filter, Grouping
from deepthink.reports.wording import say
from deepthink.sources.document import Unreadable
from deepthink.sources.tables import calculate


def workbook(sheets, finish=None):
    """`sheets` maps names to rows. `finish(book, first_sheet)` adds merges and formats."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        dated = book.add_format({"num_format": "yyyy/mm/dd"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                for column, value in enumerate(row):
                    sheet.write(at, column, value, dated if isinstance(value, date) else None)
        if finish:
            finish(book, book.worksheets()[0])
    return file.getvalue()


def compute(data, column="Amount", operation="sum", where=(), by=(), sheet=None, language="en"):
    source = "table.csv" if isinstance(data, str) else "book.xlsx"
    calculation = Calculation(
        path=source,
        sheet=sheet,
        operation=operation,
        column=column,
        filters=[Filter(column=name, operator=sign, value=value) for name, sign, value in where],
        group_by=[Grouping(column=name, by=step) for name, step in by],
    )
    return calculate(data.encode() if isinstance(data, str) else data, source, calculation, language)


def result(*args, **options):
    text = compute(*args, **options).text
    return Decimal(re.search(r"^(?:Result|All groups together): (-?[\d,.]+)", text, re.MULTILINE)[1].replace(",", ""))


def refusal(*args, **options):
    with pytest.raises(Unreadable) as raised:
        compute(*args, **options)
    assert say(raised.value.reason, "ja")
    return say(raised.value.reason, "en")
