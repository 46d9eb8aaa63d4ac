"""The reports' Markdown as HTML, with citations that open and paragraph ids that link."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from ..domain.citations import UNSOURCED
from ..domain.evidence import Passage
from . import markup, prose
from .claims import WARNING
from .passages import source_title

_REFERENCE = re.compile(r"\[([EP][0-9]+|E\?)\]")


class Fragments(NamedTuple):
    passages: Mapping[str, Passage]
    paragraphs: Container[str]

    def blocks(self, markdown: str) -> Markup:
        """Takes Markdown that this package wrote."""
        return Markup(_PARSER.render(markdown, {"fragments": self}))

    def line(self, raw: str) -> Markup:
        """Takes a model's own words."""
        return self.span(prose.inline(raw))

    def span(self, markdown: str) -> Markup:
        return Markup(_PARSER.renderInline(markdown, {"fragments": self}))

    def reference(self, id: str) -> Markup:
        if id in self.passages:
            # A popover needs no script. Paper, and browsers without popovers, show the link instead.
            return Markup(
                '<button class="cite" popovertarget="{0}" title="{1}">{0}</button><a class="cite" href="#{0}">{0}</a>'
            ).format(id, markup.visible(source_title(self.passages[id])))
        if id in self.paragraphs:
            return Markup('<a class="ref" href="#{0}">{0}</a>').format(id)
        return Markup('<span class="cite unknown">E?</span>') if f"[{id}]" == UNSOURCED else escape(f"[{id}]")


def _text(_: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return _REFERENCE.sub(lambda found: env["fragments"].reference(found[1]), str(escape(tokens[index].content)))


def _strong(_: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return '<strong class="doubt">' if tokens[index + 1].content.startswith(WARNING) else "<strong>"


_PARSER = prose.parser()
_PARSER.add_render_rule("text", _text)
_PARSER.add_render_rule("strong_open", _strong)
_PARSER.add_render_rule("table_open", lambda *_: '<div class="scroll"><table>\n')
_PARSER.add_render_rule("table_close", lambda *_: "</table></div>\n")
