"""A model's Markdown, rewritten so that only lists, tables, quotes, emphasis and code still work."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from . import markup
from .markup import ACTIVE, PUNCTUATION, URL, URL_START


def parser() -> MarkdownIt:
    """It knows no HTML, link, image or link definition."""
    return MarkdownIt("js-default").disable(["link", "image", "autolink", "reference", "strikethrough"])


_BLOCKS = parser().disable(["heading", "lheading", "inline"])
_WORDS = parser()
_KEPT = rf"(?P<kept>\\{PUNCTUATION}|(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))"
# Markdown would read 3*4*5 and __init__ as emphasis, and drop the marks.
_NOT_EMPHASIS = r"(?<=[0-9)%])\*(?=[0-9(])|\b__[a-z][a-z0-9_]*__(?![a-z])"
_INLINE = re.compile(
    rf"(?=[<&(~`\\*_hfwHFW])(?:{_KEPT}|(?P<url>(?a:{URL}))|`+|\\(?={URL_START}|$)|{ACTIVE}|(?a:{_NOT_EMPHASIS}))"
)
_BOLD = re.compile(rf"{_KEPT}|\*\*(?P<bold>[^\s*`](?:[^*`]*[^\s*`])?)\*\*")
_CJK_LETTER = re.compile("[ぁ-ヺー一-鿿가-힣]")
_MAY_HOLD_BLOCKS = re.compile(r"\n|\A(?:[-+*>`~]|[0-9]+[.)])")
_RULES = {"text-align:left": ":--", "text-align:right": "--:", "text-align:center": ":-:"}


# The run files are rendered again after every phase, mostly from the same text.
@lru_cache(maxsize=4096)
def prose(raw: str) -> str:
    """Whole blocks, every fence closed, so that nothing reaches what follows."""
    shown = markup.visible(raw.replace("\r\n", "\n")).strip()
    if not _MAY_HOLD_BLOCKS.search(shown):
        return _line(shown)
    return _children(SyntaxTreeNode(_BLOCKS.parse(shown)))


def inline(raw: str) -> str:
    """As one line, for a cell, a heading or a label."""
    return _line(markup.one_line(raw))


def plain(raw: str) -> str:
    """The words alone."""
    pieces = (
        "".join(child.content or "\n" * child.type.endswith("break") for child in token.children)
        if token.children
        else token.content.rstrip()
        for token in _WORDS.parse(prose(raw))
    )
    return "\n".join(filter(None, pieces))


def _line(line: str) -> str:
    return markup.starting_no_block(_spans(line.strip()))


def _spans(text: str) -> str:
    inert = _INLINE.sub(_inert, text)
    return _BOLD.sub(_working_bold, inert) if "**" in inert else inert


def _inert(found: re.Match[str]) -> str:
    if not found["url"]:
        return found["kept"] or re.sub(PUNCTUATION, r"\\\g<0>", found[0])
    # Backticks that touched those of a neighbouring code span would open neither.
    before, after = _neighbours(found)
    return " " * (before == "`") + f"`{found[0]}`" + " " * (after == "`")


def _working_bold(found: re.Match[str]) -> str:
    """Bold that has punctuation just inside it needs a space outside, which Japanese does not write."""
    if found["kept"]:
        return found[0]
    before, after = (
        " " if _CJK_LETTER.match(outside) and not inside.isalnum() else ""
        for outside, inside in zip(_neighbours(found), (found["bold"][0], found["bold"][-1]), strict=True)
    )
    return before + found[0] + after


def _neighbours(found: re.Match[str]) -> tuple[str, str]:
    return found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]


def _children(node: SyntaxTreeNode) -> str:
    return markup.blocks(*map(_block, node.children))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return "\n".join(filter(None, map(_line, node.children[0].content.split("\n"))))
        case "fence" | "code_block":
            language = re.match(r"[A-Za-z0-9+#-]*", node.info.strip())
            return markup.fence(markup.restored(node.content.removesuffix("\n")), language[0] if language else "")
        case "bullet_list":
            return markup.bullets(map(_children, node.children))
        case "ordered_list":
            items = enumerate(map(_children, node.children), int(node.attrs.get("start", 1)))
            return "\n".join(markup.item(f"{min(number, 999_999_999)}.", each or "…") for number, each in items)
        case "blockquote":
            return markup.quoted(_children(node))
        case "table":
            header, *rows = (row.children for part in node.children for row in part.children)
            rule = [_RULES.get(str(cell.attrs.get("style")), "---") for cell in header]
            return markup.table(_cells(header), map(_cells, rows), rule)
        case _:  # a thematic break, which would pass for one of the report's own
            return ""


def _cells(row: list[SyntaxTreeNode]) -> list[str]:
    return [_spans(cell.children[0].content) for cell in row]
