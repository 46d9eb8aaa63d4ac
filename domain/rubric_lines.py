"""What each line of a typed rubric is: a heading, a table row, a list item or bare text."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

_FRONT_MATTER = re.compile(r"\A---\n(?:\w+:.*\n)+---\n")
_COMMENT = re.compile(r"(?<!\\)<!--(?:(?!<!--).)*?-->", re.DOTALL)
_RULE = re.compile(r"[-=*_|｜:：+ー－―─\s]+|(?:```|~~~)\w*")
_HEADING = re.compile(r"(?P<marks>[#＃]{1,6})(?![#＃\d])\s*(?P<text>.*)")
_MARKER = re.compile(
    r"(?:[-*+–—](?:\s+|$|(?=[^\x00-\x7f]))|-(?=[A-Z])|[・･•‣◦●○■□◆◇▪☐☑✓✔－＊①-⑳]\s*|[\[［][ xX　]?[\]］]\s+"
    r"|[(（]\w{1,2}[)）]\s*|[CＣ#]?\d{1,3}(?:\.\d{1,2})*(?:[.．](?!\d)|[)）、]|[:：](?!\d)|\t)\s*|[a-z][.)]\s+){1,3}"
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|(&#?\w{1,31};)|<br ?/?>")


@dataclass
class Line:
    kind: Literal["heading", "row", "item", "text", "blank"]
    text: str = ""  # without its marker
    depth: int = 0  # a heading's level, or the indent
    cells: list[str] = field(default_factory=list)
    underlined: bool = False
    typed: str = ""  # with its marker


def read_lines(text: str) -> list[Line]:
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")
    raw = _COMMENT.sub("", _FRONT_MATTER.sub("", text)).split("\n")
    lines, tabbed = [Line("blank")], not re.search("[|｜]", text)  # as pasted from a spreadsheet
    for this, following in zip(raw, [*raw[1:], ""], strict=True):
        bare, last = this.strip().removeprefix("> "), lines[-1]
        if not bare.strip("\u200b"):
            lines.append(Line("blank"))
        elif not _RULE.fullmatch(bare):
            in_table = last.kind == "row" or ("|" in following and bool(_RULE.fullmatch(following)))
            in_table = in_table or (tabbed and "\t" in bare)
            lines.append(_read_line(bare, len(this) - len(this.lstrip()), in_table))
        elif last.kind == "row":
            last.underlined = last.underlined or "-" in bare
        elif last.kind == "text" and bare[0] in "=-" and len(bare) > 2 and len(lines) == 2:
            last.kind, last.depth = "heading", 1
        else:
            lines.append(Line("blank"))
    return lines


def without_marker(text: str) -> str:
    return text[marker.end() :] if (marker := _MARKER.match(text)) else text


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[2] or "\n"), text)


def label(text: str) -> str:
    """A heading's words, however they were spaced or decorated."""
    return re.sub(r"[\W_\d]+", "", unicodedata.normalize("NFKC", text).lower())


def _read_line(text: str, indent: int, in_table: bool) -> Line:
    listed = without_marker(text)
    cells = _cells(text)
    if text[0] in "|｜" or (in_table and len(cells) > 1 and (listed == text or without_marker(cells[0]) == "")):
        return Line("row", cells=cells, typed=text)
    if heading := _HEADING.fullmatch(text):
        return Line("heading", heading["text"], len(heading["marks"]), typed=text)
    return Line("text" if listed == text else "item", listed, indent, typed=text)


def _cells(row: str) -> list[str]:
    """Full-width bars and tabs divide a row only where plain bars have not already done so."""
    cells: list[str] = []
    for bars in ("|", "|｜\t"):
        cells = re.split(rf"(?<!\\)[{bars}]", row.lstrip(bars) or " ")
        cells = [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1].strip() else cells[:-1])]
        if len(cells) >= 3:
            break
    return cells
