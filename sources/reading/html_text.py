"""An element tree as plain text with Markdown's headings, lists, tables and code fences.

It takes HTML's tags and those that trafilatura turns them into (head, list, item, row, cell, lb, quote).
"""

import re
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

MAX_CELL_SPAN = 50

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
_LINES = {"br", "lb", "li", "item", "dt", "dd", "option"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "list", "main", "nav", "ol", "p"),
    *("quote", "section", "summary", "table", "tr", "row", "td", "th", "cell", "textarea", "ul"),
}
_MARKS = {"sup": ("^", ""), "del": ("~~", "~~"), "s": ("~~", "~~"), "strike": ("~~", "~~")}
_CJK = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"
# A line break in the source of Japanese text is not a space.
_CJK_WRAP = re.compile(f"(?<=[{_CJK}])[ \t\r]*\n[ \t\r\n]*(?=[{_CJK}])")


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() else _CJK_WRAP.sub("", text)).split())


def render(root: Any) -> str:
    page = _Page()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            page.close(element)
            if element is not root:
                page.write(element.tail)
        elif block := _code(element) or _table(element):
            page.add(block)
            walk.skip_subtree()
        else:
            page.open(element)
    page.end_line("")
    return "".join(page.parts)


class _Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self._line: list[str] = []
        self._prefix = ""
        self._gap = ""  # what will stand before the next line

    def write(self, text: str | None) -> None:
        if text:
            self._line.append(text)

    def open(self, element: Any) -> None:
        self._boundary(element.tag)
        if element.tag in _HEADINGS:
            level = element.get("rend", "h2") if element.tag == "head" else element.tag
            self._prefix = "#" * int(level[1] if level in _HEADINGS - {"head"} else 2) + " "
        elif element.tag in ("li", "item"):
            self._prefix = "- "
        elif element.tag in _MARKS:
            self.write(_MARKS[element.tag][0])
        self.write(element.text)

    def close(self, element: Any) -> None:
        if element.tag in _MARKS:
            self.write(_MARKS[element.tag][1])
        self._boundary(element.tag)
        if element.tag in _HEADINGS or element.tag in ("li", "item"):
            self._prefix = ""

    def add(self, block: str) -> None:
        self.end_line("\n\n")
        self._append(block)
        self._gap = "\n\n"

    def end_line(self, gap: str) -> None:
        if line := one_line("".join(self._line)):
            self._append(self._prefix + line)
            self._prefix = ""
        self._line.clear()
        self._gap = max(self._gap, gap)

    def _boundary(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_line("\n\n")
        elif tag in _LINES:
            self.end_line("\n")

    def _append(self, text: str) -> None:
        self.parts += [self._gap if self.parts else "", text]
        self._gap = ""


def _code(element: Any) -> str:
    if element.tag not in ("pre", "code"):
        return ""
    for line_break in element.iter("br", "lb"):
        line_break.text = "\n"
    code = "".join(element.itertext()).replace("\r\n", "\n").strip("\n").rstrip()
    if not code or (element.tag == "code" and "\n" not in code):
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _table(element: Any) -> str:
    """Empty for a table that lays out a page or a listing, whose cells are then read as blocks."""
    if element.tag != "table" or next(element.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None:
        return ""
    rows = [cells for row in element.iter("tr", "row") if (cells := list(row.iterchildren("td", "th", "cell")))]
    if len(rows) < 2 or _letters(element) != sum(_letters(cell) for row in rows for cell in row) + sum(
        map(_letters, element.iterchildren("caption"))
    ):
        return ""
    grid = _grid(rows)
    lines = [f"| {' | '.join(row)} |" for row in grid if any(row)]
    if not lines:
        return ""
    lines.insert(1, "|" + " --- |" * len(grid[0]))
    return "".join(f"{render(caption)}\n\n" for caption in element.iterchildren("caption")) + "\n".join(lines)


def _letters(element: Any) -> int:
    return len("".join("".join(element.itertext()).split()))


def _grid(rows: list[list[Any]]) -> list[list[str]]:
    """A merged cell's place is kept in each row and column that it covers, so that values stay under their headers."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            text = " ".join((render(cell) if len(cell) else one_line(cell.text or "")).split()).replace("|", "\\|")
            width = _span(cell, "colspan")
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(range(column, column + width), text if len(text) <= 60 else ""))
            grid[number][column] = text
            column += width
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in grid]


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return min(max(int(value), 1), MAX_CELL_SPAN) if value.isdecimal() else 1
