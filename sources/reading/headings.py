"""Where the sections of prose and of data files begin."""

import re

from .cutting import Section

_FRONT_MATTER = re.compile(r"---\n(.{0,4000}?)\n---\n", re.DOTALL)
_MARKDOWN = re.compile(
    r"^(?:[ \t]*(?P<fence>`{3,}|~{3,})(?P<info>.*)|#{1,6}[ \t]+(?P<hashed>.+)"
    r"|(?P<ruled>\w.{0,150})\n(?:={3,}|-{3,}) *$)",
    re.MULTILINE,
)
_RULE = re.compile(r"""\n([-=~^"'`#*+])\1{2,}+ *(?=\n|\Z)""")
_NUMBERED = re.compile(r"^(?:第[0-9０-９一二三四五六七八九十百]+[章節条]|[■◆【]|#{1,6} ).{0,60}$", re.MULTILINE)
_DECLARED_TITLE = re.compile(r"^title: *(.+)", re.IGNORECASE | re.MULTILINE)
_KEY = re.compile(r"""^(?:\[+([\w. "-]+)\]+ *$|([\w.-]+):(?= |$)|(?: {2}|\t)"([^"\n]{1,80})": *[\[{])""", re.MULTILINE)
_TITLE_LENGTH = 200


def markdown_sections(text: str) -> list[Section]:
    sections, fence = [], ""
    front_matter = _FRONT_MATTER.match(text)
    for match in _MARKDOWN.finditer(text, front_matter.end() if front_matter else 0):
        if mark := match["fence"]:
            if not fence and "`" not in match["info"]:
                fence = mark
            elif fence and mark.startswith(fence) and not match["info"].strip():
                fence = ""
        elif not fence:
            name = (match["hashed"] or match["ruled"]).partition("{#")[0]
            sections.append(Section(match.start(), name.strip().removesuffix(" #")))
    return sections


def underlined_sections(text: str) -> list[Section]:
    """Headings as reStructuredText has them, with a rule below and perhaps one above."""
    sections = []
    for rule in _RULE.finditer(text):
        start = text.rfind("\n", 0, rule.start()) + 1
        name = text[start : rule.start()].strip()
        if len(name) <= 2 * len(rule[0]) and any(map(str.isalnum, name)):
            overline = rule[0][1:] + "\n"
            sections.append(Section(start - len(overline) if text.endswith(overline, 0, start) else start, name))
    return sorted(sections)


def plain_sections(text: str) -> list[Section]:
    numbered = [Section(match.start(), match[0].lstrip("# ").strip()) for match in _NUMBERED.finditer(text)]
    return sorted(underlined_sections(text) + numbered)


def key_sections(text: str) -> list[Section]:
    """The top-level keys of YAML and indented JSON, and the tables of TOML and INI."""
    return [Section(match.start(), match[1] or match[2] or match[3]) for match in _KEY.finditer(text)]


def prose_title(text: str, sections: list[Section]) -> str:
    """A declared title, else a heading at the top, else a first line that stands alone."""
    opening = text[:1000].lstrip()
    if declared := _DECLARED_TITLE.search(opening.partition("\n\n")[0]):
        return declared[1].strip("\"' ")[:_TITLE_LENGTH]
    first, _, rest = opening.partition("\n")
    if sections and text.count("\n", 0, sections[0].start) < 12 and sections[0].start < 400:
        return sections[0].name[:_TITLE_LENGTH]
    return first.strip() if rest.startswith("\n") and len(first) <= _TITLE_LENGTH else ""
