"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from ..reading.decoding import decode
from .grid import Sheet, check_size
from .values import is_value

_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)  # the default refuses long cells that spreadsheets write


def read_delimited(data: bytes) -> Sheet:
    text = decode(data)
    declared = _SEPARATOR_LINE.match(text)
    if declared:
        text = text[declared.end() :]
    delimiter = declared[1] if declared else max("\t;,|", key=lambda mark: _fit(text[:50_000], mark))
    check_size(text.count(delimiter) + max(text.count("\n"), text.count("\r")))
    sheet = Sheet("", delimiter=delimiter)
    lines = io.StringIO(text, newline="").readlines()
    spaced = delimiter not in "\t "
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    done = 0
    try:
        for cells in reader:
            _add(sheet, done + 1, reader.line_num, cells)
            done = reader.line_num
    except csv.Error:
        # A line at a time, so that a stray quote cannot swallow the rows after it.
        for number, line in enumerate(lines[done:], done + 1):
            if line.count('"') % 2 and delimiter != "\t":
                sheet.broken_line = sheet.broken_line or number
            quoting = csv.QUOTE_NONE if line.count('"') % 2 else csv.QUOTE_MINIMAL
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=spaced, quoting=quoting))
            _add(sheet, number, number, cells)
    check_size(len(sheet.rows) * max((len(row.cells) for row in sheet.rows), default=0))
    return sheet


def _add(sheet: Sheet, first: int, last: int, cells: list[str]) -> None:
    cells = [cell.strip() for cell in cells]
    ruled = cells and cells[0].startswith(("---", "===", "___")) and not re.search(r"[^-=_+|:\s]", "".join(cells))
    if not ruled:
        sheet.add(first, last, cells)


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows have the usual width, then how many cells that is. csv.Sniffer is misled by titles."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = [row for row in islice(reader, 200) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 1, 0
    width, count = widths.most_common(1)[0]
    # The marks inside one column of 1,200 or 1,5 are not delimiters.
    if len(rows[0]) == 1 and all(is_value(delimiter.join(row)) for row in rows if len(row) > 1):
        return 0, 0
    return count, width if delimiter != "," else 1
