"""An element tree as plain text with Markdown's headings, lists, tables and code fences.

It takes HTML's tags and those that trafilatura turns them into (head, list, item, row, cell, lb, quote).
"""

import re
from itertools import product
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

MAX_CELL_SPAN = 50
MAX_REPEATED_CELL = 60  # characters

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
_LINES = {"br", "lb", "li", "item", "dt", "dd", "option"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "list", "main", "nav", "ol", "p"),
    *("quote", "section", "summary", "table", "tr", "row", "td", "th", "cell", "textarea", "ul"),
}
_STRUCK = {"del", "s", "strike"}
_POWER = re.compile(r"[-−+]?\d|[-−]?[a-z]$")
_CJK = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"
# A line break in the source of Japanese text is not a space.
_CJK_WRAP = re.compile(f"([{_CJK}])[ \t\r]*\n[ \t\r\n]*(?=[{_CJK}])")


def one_line(text: str) -> str:
    return " ".join(text.split())


def simplify(tree: Any) -> None:
    """Writes into the text what markup alone says and extraction would lose, such as powers and merged cells."""
    for raised in tree.iter("sup"):
        if raised.text and _POWER.match(raised.text):
            raised.text = f"^{raised.text}"
    for listing in tree.xpath("//pre[not(ancestor::pre)]"):
        code = listing.makeelement("code")
        code.text = _listed(listing)
        listing.text, listing[:] = None, [code]
    for table in tree.xpath("//table[not(.//table)][.//*[@colspan or @rowspan]]"):
        _unmerge(_rows(table))
    if _CJK_WRAP.search(tree.xpath("string()")):
        for element in tree.iter():
            if element.text and element.tag != "code":
                element.text = _CJK_WRAP.sub(r"\1", element.text)
            if element.tail:
                element.tail = _CJK_WRAP.sub(r"\1", element.tail)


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
        elif element.tag in _STRUCK:
            self.write("~~")
        self.write(element.text)

    def close(self, element: Any) -> None:
        if element.tag in _STRUCK:
            self.write("~~")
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


def _listed(element: Any) -> str:
    for line_break in element.iter("br", "lb"):
        line_break.text = "\n"
    for line in element.iterdescendants("div", "p", "li"):  # some highlighters give each line an element
        if not line.tail and not "".join(line.itertext()).endswith("\n"):
            line.tail = "\n"
    return "".join(element.itertext()).replace("\r\n", "\n").strip("\n").rstrip()


def _code(element: Any) -> str:
    code = _listed(element) if element.tag in ("pre", "code") else ""
    if not code or (element.tag == "code" and "\n" not in code):
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _table(element: Any) -> str:
    """Empty for a table that lays out a page or a listing, whose cells are then read as blocks."""
    if element.tag != "table" or next(element.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None:
        return ""
    rows = _rows(element)
    parts = [*element.iterchildren("caption"), *(cell for row in rows for cell in row)]
    if len(rows) < 2 or max(map(len, rows)) < 2 or _letters(element) != sum(map(_letters, parts)):
        return ""
    grid = [[_cell_text(cell).replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in grid if any(row)]
    if not lines:
        return ""
    lines.insert(1, "|" + " --- |" * len(grid[0]))
    return "".join(f"{render(caption)}\n\n" for caption in element.iterchildren("caption")) + "\n".join(lines)


def _letters(element: Any) -> int:
    return len("".join("".join(element.itertext()).split()))


def _rows(table: Any) -> list[list[Any]]:
    return [cells for row in table.iter("tr", "row") if (cells := list(row.iterchildren("td", "th", "cell")))]


def _cell_text(cell: Any) -> str:
    return one_line(render(cell) if len(cell) else cell.text or "")


def _unmerge(rows: list[list[Any]]) -> None:
    """A merged cell is repeated in each place that it covers, so that values stay under their headers."""
    cells = [cell for row in rows for cell in row]
    if sum(_span(cell, "colspan") * _span(cell, "rowspan") for cell in cells) > MAX_CELL_SPAN + 4 * len(cells):
        return
    covered: dict[tuple[int, int], str] = {}
    for number, row in enumerate(rows):
        column, waiting, previous = 0, row[::-1], None
        while waiting or (number, column) in covered:
            if (number, column) in covered:
                cell = row[0].makeelement(row[0].tag if previous is None else previous.tag)
                cell.text = covered[number, column]
                row[0].addprevious(cell) if previous is None else previous.addnext(cell)
            else:
                cell = waiting.pop()
                places = list(product(range(_span(cell, "rowspan")), range(_span(cell, "colspan"))))[1:]
                text = _cell_text(cell) if places else ""
                # A note across the whole row heads no column.
                repeated = text if len(text) <= MAX_REPEATED_CELL and len(row) > 1 else ""
                covered |= {(number + down, column + across): repeated for down, across in places}
                etree.strip_attributes(cell, "colspan", "rowspan")
            column, previous = column + 1, cell


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return min(max(int(value), 1), MAX_CELL_SPAN) if value.isdecimal() else 1
