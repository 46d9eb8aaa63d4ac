"""Text files: prose, code, data and notebooks."""

import json
import re
from collections.abc import Callable
from typing import Any

from ...domain.evidence import SourceKind
from ...domain.text import storable
from ..document import Document
from .code import code_sections, python_sections
from .cutting import WHOLE_CODE_TOKENS, WHOLE_PROSE_TOKENS, Section, join_parts, line_spans
from .formats import Format
from .headings import key_sections, markdown_sections, plain_sections, prose_title, underlined_sections

_PROSE: dict[Format, Callable[[str], list[Section]]] = {
    "markdown": markdown_sections,
    "rst": underlined_sections,
    "text": plain_sections,
}
_CODE: dict[Format, Callable[[str], list[Section]]] = {"python": python_sections, "code": code_sections}
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-9])[0-9a-fA-F]{4})++")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def clean(text: str) -> str:
    """Storable, and with one kind of line ending, so that a file reads the same wherever it was saved."""
    return storable(text).replace("\r\n", "\n").replace("\r", "\n")


def text_document(text: str, *, source: str, title: str, kind: SourceKind) -> Document:
    """For text that is already Markdown or plain."""
    text = clean(text)
    return Document(source, storable(title), kind, text, line_spans(text, markdown_sections(text), WHOLE_PROSE_TOKENS))


def read_text(text: str, form: Format, *, source: str, kind: SourceKind) -> Document:
    text = clean(text)
    if form == "notebook":
        return _read_notebook(text, source, kind)
    if form in _PROSE:
        sections = _PROSE[form](text)
        return Document(source, prose_title(text, sections), kind, text, line_spans(text, sections, WHOLE_PROSE_TOKENS))
    if form == "json":
        text = _unescaped(text)
    return Document(source, "", kind, text, line_spans(text, _CODE.get(form, key_sections)(text), WHOLE_CODE_TOKENS))


def _unescaped(text: str) -> str:
    """Many programs write JSON's non-ASCII letters as escapes, which no query would match and no person can read."""
    return storable(_ESCAPES.sub(lambda run: run[0] if run[0] == "\\\\" else json.loads(f'"{run[0]}"'), text))


def _read_notebook(text: str, source: str, kind: SourceKind) -> Document:
    parts, title, heading = [], "", ""
    for cell in json.loads(text)["cells"]:
        body = clean("\n\n".join(filter(None, ["".join(cell["source"]), *map(_output, cell.get("outputs", []))])))
        headings = markdown_sections(body) if cell["cell_type"] == "markdown" else []
        parts.append((headings[0].name if headings else heading, body))
        if headings:
            title, heading = title or headings[0].name, headings[-1].name
    return Document(source, title, kind, *join_parts(parts, "cell"))


def _output(output: dict[str, Any]) -> str:
    """What a cell printed or returned, without its pictures."""
    if output.get("output_type") == "error":
        return f"{output['ename']}: {output['evalue']}"
    data = output.get("data", {})
    return _TERMINAL_COLOUR.sub(
        "", "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain", ""))
    )
