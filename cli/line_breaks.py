"""Line breaking that suits Japanese, which has no spaces to break at."""

import re

from rich.cells import cell_len
from rich.text import Text

_WIDE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff60"
_OPENS = "（「『【〔“"  # never at the end of a line
_CLOSES = "、。，．：；？！）」』】〕”ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ"  # never at the start of one
_UNIT = re.compile(rf"[{_OPENS}]*(?:[{_WIDE}]|[^\s{_WIDE}]+)[{_CLOSES}]*[^\S\n]*|\s")
_HAS_WIDE = re.compile(f"[{_WIDE}]")


def broken(text: Text, width: int) -> Text:
    """With line ends put in. Text that has no Japanese is left to rich."""
    if not _HAS_WIDE.search(text.plain):
        return text
    breaks, used = [], 0
    for unit in _UNIT.finditer(text.plain):
        if used and used + cell_len(unit[0].rstrip()) > width and not unit[0].isspace():
            breaks.append(unit.start())
            used = 0
        used = 0 if unit[0] == "\n" else used + cell_len(unit[0])
    lines = text.divide(breaks)
    for line in lines[:-1]:
        line.rstrip()
    return text.blank_copy("\n").join(lines)
