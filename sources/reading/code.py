"""Where the functions and classes of source code begin."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import accumulate

from ...domain.tokens import estimate_tokens
from .cutting import WHOLE_CODE_TOKENS, Section

_PARSED_LENGTH = 500_000  # a syntax tree takes about a hundred times the memory of its text
_PARSED_NAME = "deepthink-evidence"
warnings.filterwarnings("ignore", module=_PARSED_NAME)  # flaws in the user's code are not ours to print

_MODIFIERS = (
    r"(?:(?:export|default|public|private|protected|internal|static|final|abstract|async|override|open|sealed|data"
    r"|unsafe|extern|inline|suspend|local|declare|partial|pub(?:\(\w+\))?)\ ){0,5}"
)
_DEFINITION = re.compile(
    rf"""(?:\ {{0,4}}|\t){_MODIFIERS}(?:
        (?:def|defp|class|function\*?|fn|fun|func(?:\ \([^)]*\))?|sub|interface|trait|enum|module|object|record
            |impl(?:<[^>]*>)?|protocol|extension|namespace|message|service|resource)\ "?([\w$.:]*[\w$])
      | (?:struct|union|type)\ (\w+)(?=[^;()]*(?:[{{=]|$))
      | (?:const|let|var)\ ([\w$]+)[^=]*=\ (?:async\ )?(?:function\b|[^;]*=>)
      | (?i:create\ (?:or\ replace\ )?(?:table|view|function|procedure)\ (?:if\ not\ exists\ )?)["`]?([\w.]+)
      | (?!(?:if|else|for|foreach|while|switch|catch|return|new|await|throw|using|lock|with|match|elif)\b)
        (?:[\w<>\[\],.?:]++[\ *&]++){{0,6}}([\w$:~]++)\ ?\([^;"'()]*\)[^;=()]*\{{\ *$
      | (?!(?:return|new|await|throw|else|not|and|or)\b)(?:[\w<>\[\],.?:]++[\ *&]++){{1,6}}([\w:~]++)\([^;"']*[),]$
    )""",
    re.VERBOSE,
)
_PREAMBLE = ("#", "//", "/*", "*", "@", "--", "[")


def code_sections(text: str) -> list[Section]:
    """By the look of each line, which serves most languages."""
    lines = text.split("\n")
    found = (_DEFINITION.match(line) if len(line) < 300 else None for line in lines)
    return _sections(lines, [(number, match[match.lastindex or 0]) for number, match in enumerate(found) if match])


def python_sections(text: str) -> list[Section]:
    if len(text) > _PARSED_LENGTH:
        return code_sections(text)
    try:
        module = ast.parse(text, _PARSED_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError):
        return code_sections(text)
    lines = text.split("\n")
    return _sections(lines, list(_definitions(module.body, lines, "")))


def _definitions(body: list[ast.stmt], lines: list[str], owner: str) -> Iterator[tuple[int, str]]:
    after_definition = False
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            name = f"{owner}.{node.name}" if owner else node.name
            yield min(part.lineno for part in (node, *node.decorator_list)) - 1, name
            source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            if isinstance(node, ast.ClassDef) and estimate_tokens(source) > WHOLE_CODE_TOKENS:
                yield from _definitions(node.body, lines, name)
            after_definition = True
        elif after_definition:
            yield node.lineno - 1, owner
            after_definition = False


def _sections(lines: list[str], definitions: list[tuple[int, str]]) -> list[Section]:
    """Each definition starts at the comments and annotations just above it."""
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    sections, floor = [], 0
    for number, name in definitions:
        first = number
        while first > floor and lines[first - 1].lstrip().startswith(_PREAMBLE):
            first -= 1
        sections.append(Section(offsets[first], name))
        floor = number + 1
    return sections
