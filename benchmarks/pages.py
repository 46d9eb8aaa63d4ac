"""Web pages made from the prose of a corpus, and a keyword search over them."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

PAGE_WORDS = 3000
RESULTS = 5

_HEADING = re.compile(r"(?:[=\-~'^]{3,}\n)?(.+)\n[=\-~'^\"*+]{3,}")
_MARKUP = re.compile(r":[a-z:]+:(?=`)| ?<[^>]*>(?=`)|`+_*|\*+| ?\[[#\w-]+\]_")
_MENU = ("Home", "News", "Guides", "Reference", "Downloads", "Community", "Events", "Jobs", "About", "Sign in")


class Paragraph(NamedTuple):
    heading: str
    text: str
    link: tuple[str, str] | None = None  # an address, and the words of the text that lead to it


@dataclass
class Page:
    title: str
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)

    def html(self) -> str:
        """With a menu, a notice, a table of contents, a sidebar, scripts and a footer around the text."""
        sections = [(name, list(group)) for name, group in groupby(self.paragraphs, lambda each: each.heading)]
        body = "".join(
            f'<section id="s{number}"><h2>{escape(name)}</h2>{"".join(map(_paragraph_html, group))}</section>'
            for number, (name, group) in enumerate(sections)
        )
        menu = _link_list((f"/{name.lower().replace(' ', '-')}", name) for name in _MENU)
        contents = _link_list((f"#s{number}", name) for number, (name, _) in enumerate(sections))
        archive = _link_list((f"/archive/{year}", f"Posts from {year}") for year in range(2001, 2026))
        style = "".join(f".col-{number}{{width:{number}%;float:left;padding:0 1rem}}" for number in range(1, 101))
        script = "".join(f"window.track&&track('slot-{number}',{{lazy:true}});" for number in range(100))
        return (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(self.title)}</title>'
            f'<meta name="viewport" content="width=device-width"><style>{style}</style></head><body>'
            f'<header class="site-header"><nav>{menu}</nav></header>'
            '<div class="cookie-banner">This site uses cookies. <button>Accept</button></div>'
            f'<div class="layout"><nav class="toc">{contents}</nav>'
            f"<main><article><h1>{escape(self.title)}</h1>{body}</article></main>"
            f'<aside class="sidebar"><h3>Archive</h3>{archive}</aside></div>'
            f"<footer>{menu}<p>All rights reserved.</p></footer><script>{script}</script></body></html>"
        )


def read_corpus(data: Path) -> list[Page]:
    """The prose of each document in peps/docs, which are reStructuredText."""
    files = sorted((data / "peps" / "docs").glob("*.rst"))
    if not files:
        raise SystemExit(f"{data / 'peps' / 'docs'} holds no .rst file.")
    return [_prose(file.read_text(encoding="utf-8"), file.stem) for file in files]


def cut(documents: Iterable[Page], words: int = PAGE_WORDS) -> Iterator[Page]:
    """Pages of that length. One that a document leaves short goes on with the next document."""
    page, count = None, 0
    for document in documents:
        for index, paragraph in enumerate(document.paragraphs):
            page = page or Page(f"{document.title}: {paragraph.heading}" if index else document.title)
            page.paragraphs.append(paragraph)
            count += len(paragraph.text.split())
            if count >= words:
                yield page
                page, count = None, 0


def search(pages: dict[str, Page], query: str) -> list[tuple[str, str]]:
    """Every page's key and snippet, by BM25 over whole pages. It shares no code with the product's ranking."""
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE pages USING fts5(key UNINDEXED, title, body, tokenize=porter)")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", [(k, p.title, p.text) for k, p in pages.items()])
        best = "SELECT key, snippet(pages, 2, '', '', '…', 24) FROM pages(?) ORDER BY bm25(pages, 0, 3, 1)"
        found = dict(database.execute(best, [words]).fetchall())
    return [*found.items(), *((key, page.text[:160]) for key, page in pages.items() if key not in found)]


def _prose(source: str, name: str) -> Page:
    title = re.search(r"^Title: (.+)", source, re.MULTILINE)
    page, heading = Page(_MARKUP.sub("", title[1]) if title else name), ""
    for block in re.split(r"\n\s*\n", source)[1:]:
        if underlined := _HEADING.fullmatch(block.strip()):
            heading = _MARKUP.sub("", underlined[1]).strip()
        elif re.match(r"[-*] |[A-Z`]", block) and len(block.split()) > 8 and heading not in ("Copyright", "References"):
            text = _MARKUP.sub("", " ".join(block.split())).removeprefix("- ").replace("::", ":").strip()
            page.paragraphs.append(Paragraph(heading, text))
    return page


def _paragraph_html(paragraph: Paragraph) -> str:
    text = escape(paragraph.text)
    if paragraph.link:
        address, words = paragraph.link
        text = text.replace(escape(words), f'<a href="{address}">{escape(words)}</a>')
    return f"<p>{text}</p>"


def _link_list(links: Iterable[tuple[str, str]]) -> str:
    items = (f'<li class="item"><a href="{address}"><span>{escape(text)}</span></a></li>' for address, text in links)
    return f"<ul>{''.join(items)}</ul>"
