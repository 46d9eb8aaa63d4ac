"""XLSX, XLS and ODS workbooks."""

import io
import zipfile
import zlib
from datetime import datetime, time
from decimal import Decimal
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from ...domain.notices import notice
from ...domain.text import storable
from ..document import Unreadable
from ..reading.archives import check_archive
from .grid import UNCALCULATED, Carried, Sheet, Stored, check_size
from .markup import Area, Format, Markup, scan

_LONGEST_LABEL = 200
_PLAIN = Format()
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    LookupError,
    ValueError,
    RuntimeError,
    EOFError,
    OSError,
)


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        check_archive(data)
        markups = _scan(data) if data.startswith(b"PK") else {}
        sheets, cells = [], 0
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for about in book.sheets_metadata:
                markup = markups.get(about.name, Markup())
                loaded = book.get_sheet_by_name(about.name, load_merged_cells=markup.merged is None)
                cells += (loaded.total_height + 1) * (loaded.total_width + 1)
                check_size(cells)
                sheet = _read_sheet(loaded, markup)
                sheet.hidden = about.visible != SheetVisibleEnum.Visible
                _merge(sheet, loaded.merged_cell_ranges if markup.merged is None else markup.merged)
                sheets.append(sheet)
        return sheets
    except PasswordError:
        raise Unreadable(notice("files.encrypted")) from None
    except _DAMAGE:
        raise Unreadable(notice("tables.damaged")) from None


def _scan(data: bytes) -> dict[str, Markup]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        markups = scan(archive)
    check_size(sum(markup.height * markup.width for markup in markups.values()))
    return markups


def _read_sheet(loaded: CalamineSheet, markup: Markup) -> Sheet:
    sheet = Sheet(storable(loaded.name), summing_rows=markup.summing_rows)
    values: list[list] = loaded.to_python(skip_empty_area=False, preserve_errors=True)
    for row, column in markup.uncalculated:
        values.extend([] for _ in range(row + 1 - len(values)))
        values[row].extend([""] * (column + 1 - len(values[row])))
        values[row][column] = UNCALCULATED
    for row, cells in enumerate(values):
        for column, value in enumerate(cells):
            if type(value) in (int, float):
                shown = markup.formats.get(column, {}).get(row, _PLAIN)
                if shown.shift < 0:
                    sheet.scales[column] = 10**-shown.shift
                cells[column] = _number(value, shown)
            elif value != "":
                cells[column] = _text(value)
        sheet.add(row + 1, row + 1, cells)
    return sheet


def _number(value: float, shown: Format) -> Stored:
    """In the scale and unit that the sheet shows, with all fifteen digits that a spreadsheet keeps."""
    digits = f"{Decimal(f'{value:.15g}').scaleb(shown.shift).normalize():f}"
    return Stored(shown.unit + digits if shown.unit in ("$", "£", "¥", "￥") else digits + shown.unit)


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return storable(str(value)).strip()


def _merge(sheet: Sheet, areas: list[Area]) -> None:
    rows = {row.first - 1: row for row in sheet.rows}
    end, covered = max(rows, default=0), 0
    for (top, left), (bottom, right) in areas:
        text = rows[top].cell(left) if top in rows else ""
        below = range(top + 1, min(bottom, end) + 1)
        covered += len(below)
        check_size(covered)
        if right > left:
            sheet.merged_across[top + 1, left] = right
        if 0 < len(text) <= _LONGEST_LABEL:
            for row in filter(None, map(rows.get, below)):
                row.cells[left : left + 1] = [Carried(text)]
