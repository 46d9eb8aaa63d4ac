"""What calamine does not tell, read from a workbook's XML: its size before it is loaded, formats and formulas."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

from ...domain.notices import notice
from ..document import Unreadable
from ..reading.archives import MAX_UNPACKED_MB
from .grid import check_size

Attributes = dict[str, str]
Area = tuple[tuple[int, int], tuple[int, int]]  # (row, column) of two corners, from 0

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|\\(.)|([$€£¥￥])')
_SUMS = re.compile(r"\+?(?:SUM\(|AVERAGE\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+[:,]\$?\1\$?\d+[^()]*\)")


class Format(NamedTuple):
    shift: int = 0  # the power of ten between what is stored and what is shown
    unit: str = ""


@dataclass
class Markup:
    height: int = 0
    width: int = 0
    characters: int = 0
    formats: dict[int, dict[int, Format]] = field(default_factory=dict)  # by column, then row
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    summing_rows: set[int] = field(default_factory=set)
    merged: list[Area] | None = None  # ODS only: calamine reads those of the other formats

    def reach(self, height: int, width: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        check_size(self.height * self.width)

    def hold(self, characters: int) -> None:
        """A text that is stored once takes memory for every cell that shows it."""
        self.characters += characters
        if self.characters > MAX_UNPACKED_MB * 1_000_000:
            raise Unreadable(notice("files.unpacks_too_large", limit=MAX_UNPACKED_MB))


def scan(archive: ZipFile) -> dict[str, Markup]:
    """By sheet name."""
    if "content.xml" in archive.namelist():
        return _scan_ods(archive)
    parts = {name.lower(): name for name in archive.namelist()}
    targets = {
        link["Id"]: link["Target"].lower().removeprefix("/").removeprefix("xl/")
        for tag, link in _elements(archive, parts["xl/_rels/workbook.xml.rels"])
        if tag == "Relationship"
    }
    book = _elements(archive, parts["xl/workbook.xml"])
    # Libraries that cannot calculate write 0 for each formula, and ask for it to be worked out on opening.
    stale = any(found.get("fullCalcOnLoad") in ("1", "true") for _, found in book)
    formats = _formats(_elements(archive, parts["xl/styles.xml"])) if "xl/styles.xml" in parts else {}
    sheets = {found["name"]: parts[f"xl/{targets[found['id']]}"] for tag, found in book if tag == "sheet"}
    lengths = _text_lengths(archive, parts["xl/sharedstrings.xml"]) if "xl/sharedstrings.xml" in parts else []
    scanned = {part: _XlsxSheet(formats, lengths, stale).read(archive, part) for part in set(sheets.values())}
    return {name: scanned[part] for name, part in sheets.items()}


def _parse(
    archive: ZipFile,
    part: str,
    start: Callable[[str, Attributes], None],
    text: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = text
    with archive.open(part) as file:
        parser.ParseFile(file)


def _unprefixed(attributes: Attributes) -> Attributes:
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}


def _elements(archive: ZipFile, part: str) -> list[tuple[str, Attributes]]:
    wanted = {"Relationship", "sheet", "calcPr", "numFmt", "cellXfs", "xf", "dxfs"}
    found: list[tuple[str, Attributes]] = []
    _parse(archive, part, lambda tag, given: found.append((tag, _unprefixed(given))) if tag in wanted else None)
    return found


def _text_lengths(archive: ZipFile, part: str) -> list[int]:
    lengths = [0]

    def count(text: str) -> None:
        lengths[-1] += len(text)

    _parse(archive, part, lambda tag, _: lengths.append(0) if tag == "si" else None, count)
    return lengths[1:]


def _formats(styles: list[tuple[str, Attributes]]) -> dict[str, Format]:
    codes, used = dict(_BUILT_IN), []
    for tag, found in styles:
        if tag == "dxfs":
            break
        if tag == "numFmt":
            codes[found["numFmtId"]] = found["formatCode"][:255]
        elif tag == "cellXfs":
            used = []
        elif tag == "xf":
            used.append(_format(codes.get(found.get("numFmtId", ""), "")))
    return {str(index): shown for index, shown in enumerate(used) if shown != Format()}


def _format(code: str) -> Format:
    code = code.split(";")[0]
    if re.search(r"\[[<>=]", code):  # the scale depends on the value, so the stored number is the only common one
        return Format()
    unit = re.sub(r"[\W\d_](?<![$€£¥￥%])", "", "".join(map("".join, _LITERAL.findall(code))))
    digits = _LITERAL.sub("", code)
    if "%" in digits:
        return Format(2, "%")
    thousands = re.search(r"[0#](,+)(?![,0#?])", digits)
    return Format(-3 * len(thousands[1]) if thousands else 0, unit)


class _XlsxSheet:
    def __init__(self, formats: dict[str, Format], lengths: list[int], stale: bool) -> None:
        self.formats, self.lengths, self.stale, self.markup = formats, lengths, stale, Markup()
        self.row, self.column, self.tag, self.letters = -1, -1, "", ""
        self.pending = False  # in a formula's cell, with no result seen yet
        self.kind = ""
        self.zeros: list[tuple[int, int]] = []

    def read(self, archive: ZipFile, part: str) -> Markup:
        _parse(archive, part, self.start, self.text)
        self.markup.uncalculated += self.zeros if self.stale else []
        return self.markup

    def start(self, tag: str, found: Attributes) -> None:
        self.tag = tag
        if tag == "row":
            self.row, self.column = int(found.get("r", self.row + 2)) - 1, -1
        elif tag == "c":
            self.column, self.pending, self.kind = self.column + 1, False, found.get("t", "")
            if place := found.get("r"):
                self.letters = place.rstrip("0123456789").upper()
                self.row, self.column = int(place[len(self.letters) :]) - 1, -1
                for letter in self.letters[:5]:
                    self.column = (self.column + 1) * 26 + ord(letter) - 65
            if shown := self.formats.get(found.get("s", "0")):
                self.markup.formats.setdefault(self.column, {})[self.row] = shown
        elif tag in ("v", "is", "f"):
            self.markup.reach(self.row + 1, self.column + 1)
            if tag == "f" and self.kind != "str":
                self.pending = True
                self.markup.uncalculated.append((self.row, self.column))

    def text(self, text: str) -> None:
        if self.tag == "f" and (sums := _SUMS.fullmatch(text[:500])) and sums[1] == self.letters:
            self.markup.summing_rows.add(self.row + 1)
        elif self.tag == "v" and self.kind == "s" and text.isdigit():
            self.markup.hold(self.lengths[int(text)])
        elif self.pending and self.tag in ("v", "t") and text.strip():
            self.pending = False
            place = self.markup.uncalculated.pop()
            if text == "0":
                self.zeros.append(place)
            else:
                self.stale = False


def _scan_ods(archive: ZipFile) -> dict[str, Markup]:
    sheets: dict[str, Markup] = {}
    markup, row, rows, column, columns = Markup(), 0, 0, 0, 0

    def start(tag: str, given: Attributes) -> None:
        nonlocal markup, row, rows, column, columns
        found = _unprefixed(given)
        if tag == "table":
            markup, row, rows = sheets.setdefault(found.get("name", ""), Markup(merged=[])), 0, 0
        elif tag == "table-row":
            row, rows, column = row + rows, int(found.get("number-rows-repeated", 1)), 0
        elif tag in ("table-cell", "covered-table-cell"):
            columns = int(found.get("number-columns-repeated", 1))
            if any(name.endswith(("value", "value-type", "formula")) for name in found):
                markup.reach(row + rows, column + columns)
            if "formula" in found and "value-type" not in found:
                markup.uncalculated.append((row, column))
            if found.get("value-type") == "percentage" or "currency" in found:
                shown = Format(0, found["currency"]) if "currency" in found else Format(2, "%")
                for across in range(column, column + columns):
                    markup.formats.setdefault(across, {}).update(dict.fromkeys(range(row, row + rows), shown))
            down, right = (int(found.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
            if (down or right) and markup.merged is not None:
                markup.merged.append(((row, column), (row + down, column + right)))
            column += columns

    _parse(archive, "content.xml", start, lambda text: markup.hold(len(text.strip()) * rows * columns))
    return sheets
