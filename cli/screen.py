"""Standard output and standard error, on which outside text is only ever text."""

import json
import os
import re
import sys
from collections.abc import Iterable
from typing import IO

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from ..reports.markup import one_line, restored, visible
from ..reports.wording import word
from .line_breaks import broken

# The terminal's own sixteen colours, which suit a light background as well as a dark one.
_THEME = Theme(
    {
        "accent": "cyan",
        "heading": "bold cyan",
        "good": "green",
        "caution": "yellow",
        "bad": "red",
        **{f"markdown.h{level}": "bold cyan" for level in range(1, 7)},
        "markdown.code": "cyan",
        "markdown.item.bullet": "dim",
    }
)
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Screen(Console):
    def __init__(self, stream: IO[str]) -> None:
        super().__init__(file=stream, theme=_THEME, markup=False, emoji=False, highlight=False)

    @property
    def is_watched(self) -> bool:
        """Unlike `is_terminal`, no variable can make this true of a pipe."""
        return self.file.isatty() and not self.is_dumb_terminal

    def print_line(self, *parts: str | Text) -> None:
        """Never broken, so that a path or a command can be copied whole."""
        self.print(Text.assemble(*(text(part) if isinstance(part, str) else part for part in parts)), soft_wrap=True)

    def verbatim(self, content: str) -> None:
        try:
            self.file.write(content)
            self.file.flush()
        except BrokenPipeError:
            self.on_broken_pipe()

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        options = options or self.options
        if isinstance(renderable, Text) and not (renderable.no_wrap or options.no_wrap):
            renderable = broken(renderable, options.max_width)
        return super().render(renderable, options)

    def on_broken_pipe(self) -> None:
        """A reader that has left is no reason to drop a paid run."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


out, err = Screen(sys.stdout), Screen(sys.stderr)


def said(key: str, language: str, /, **values: object) -> str:
    return word(f"terminal.{key}", language, **values)


def inert(raw: str) -> str:
    """With control characters spelled out; what the reports have spelled out already stays as it is."""
    return visible(restored(raw))


def text(raw: str, style: str = "") -> Text:
    return Text(one_line(restored(raw)), style)


def hanging(rows: Iterable[tuple[RenderableType, ...]], indent: int = 0) -> Table:
    """Rows whose last cell wraps under itself."""
    table = Table.grid(padding=(0, 1))
    for row in rows:
        cells = (Text(" " * (indent - 1)), *row) if indent else row
        while len(table.columns) < len(cells):
            table.add_column(no_wrap=len(table.columns) < len(cells) - 1, overflow="fold")
        table.add_row(*cells)
    return table


def print_markdown(markdown: str) -> None:
    if not out.is_watched:
        out.verbatim(inert(markdown).removesuffix("\n") + "\n")
        return
    from rich.markdown import Markdown

    out.print(Markdown(inert(markdown), hyperlinks=False))


def print_json(value: object) -> None:
    line = json.dumps(value, ensure_ascii=False)
    out.verbatim(_RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def complain(message: str) -> None:
    err.print_line(Text("deepthink: ", "bad"), message)
