"""Markdown building blocks. `text`, `code`, `fence` and `link` take untrusted text; the rest take Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

PUNCTUATION = r"[!-/:-@\[-`{-~]"
URL_START = r"(?i:(?:https?|ftp)://|www\.)[A-Za-z0-9]"
URL = rf"{URL_START}(?:[\w.~:/?#@!$&+,;=%-]*[\w/#=])?"
# What would open a tag, an autolink or an entity, finish a link, or close a strikethrough.
ACTIVE = r"<(?=[A-Za-z/!?]|[^\s<>]*@)|&(?=#?\w+;)|\((?<=\]\()|~(?<=\S~)"

_LITERAL = rf"{ACTIVE}|`|\\(?={PUNCTUATION}|{URL_START}|\s|$)|\*(?:(?<! \*)|(?! ))|_(?:(?<![^\W_]_)|(?![^\W_]))"
_URL_OR_LITERAL = re.compile(rf"(?=[<&(~`\\*_hfwHFW])(?:(?P<url>(?a:{URL}))|{_LITERAL})")
_URL_MARK_OR_LITERAL = re.compile(rf"{_LITERAL}|:(?=//)|\.(?<=[wW]{{3}}\.)")
_BLOCK_START = re.compile(
    r"[0-9]+(?=[.)](?:\s|$))"
    r"|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=:|_*][-=:|_*\s]*$|\[(?![^\[\]\\]*\](?!:)))"
)
_CONTROLS = "\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_HIDDEN = re.compile(rf"[{_CONTROLS}\r⟨](?<!⟨(?!U\+[0-9A-F]{{4}}⟩))")
_SHOWN = re.compile(r"⟨U\+([0-9A-F]{4})⟩")


def visible(raw: str) -> str:
    """Terminal escapes and bidi controls are spelled out, as ⟨U+001B⟩, so that they do nothing."""
    return _HIDDEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", raw)


def restored(shown: str) -> str:
    """The inverse of `visible`."""
    return _SHOWN.sub(lambda found: chr(int(found[1], 16)), shown)


def one_line(raw: str) -> str:
    return visible(" ".join(filter(None, map(str.strip, re.split(r"[\n\r\f]", raw)))))


def shortened(raw: str, length: int) -> str:
    line = " ".join(raw.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def text(raw: str) -> str:
    """One line that reads as it was written. An address goes in a code span, which no viewer makes a link of."""
    return starting_no_block(_URL_OR_LITERAL.sub(_defused, one_line(raw)))


def exact_text(raw: str) -> str:
    """One line from which a parser gets `raw` back, but for the controls that `visible` spells out."""
    escaped = starting_no_block(_URL_MARK_OR_LITERAL.sub(r"\\\g<0>", visible(raw.replace("\r\n", "\n"))))
    return re.sub(r"[\n\f]|^[\s|｜#]|\s\Z", lambda found: f"&#{ord(found[0])};", escaped)


def _defused(found: re.Match[str]) -> str:
    return f"`{found[0]}`" if found["url"] else f"\\{found[0]}"


def starting_no_block(line: str) -> str:
    found = _BLOCK_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def code(raw: str) -> str:
    line = one_line(raw)
    ticks, pad = _ticks(line, 1), " " * ("`" in line)
    return f"{ticks}{pad}{line}{pad}{ticks}" if line else ""


def fence(raw: str, info: str = "text") -> str:
    ticks = _ticks(raw, 3)
    return f"{ticks}{info}\n{visible(raw)}\n{ticks}"


def _ticks(raw: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", raw))])


def web_address(source: str) -> str | None:
    """What a link to this source may point at; only http(s) sources have one."""
    is_web = re.match(r"(?i)https?://[^\s/]", source)
    return quote(source, safe="%/:?#@!$&'()*+,;=", errors="replace") if is_web else None


def link(source: str) -> str:
    address = web_address(source)
    if address is None:
        return code(source)
    # Viewers decode an autolink's text, which would bring an encoded control back to life.
    return f"[`{address}`](<{address}>)" if "%" in address else f"<{address}>"


def quotation(raw: str) -> str:
    """A person's own words, line for line; fenced where their layout matters."""
    if "```" in raw or re.search(r"\n[ \t]", raw):
        return fence(raw.replace("\r\n", "\n"))
    return quoted("\n".join(f"{text(line)}  " if line.strip() else "" for line in raw.split("\n")).strip())


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in markdown.split("\n")) if markdown else ""


def heading(level: int, markdown: str) -> str:
    return f"{'#' * level} " + re.sub(r" (#+)$", r" \\\1", markdown)


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def section(level: int, title: str, *parts: str) -> str:
    """Nothing at all when it has no content."""
    body = blocks(*parts)
    return body and blocks(heading(level, title), body)


def item(marker: str, markdown: str) -> str:
    return f"{marker} " + re.sub(r"\n(?=.)", "\n " + " " * len(marker), markdown)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(item("-", each) for each in items if each)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], rule: Sequence[str] = ()) -> str:
    lines = [header, rule or ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def labelled(label: str, markdown: str) -> str:
    """The label runs into a paragraph, and stands above any other block."""
    return label + ("\n\n" if re.match(r"```|[|>]|- |[0-9]+\. ", markdown) else " ") + markdown
