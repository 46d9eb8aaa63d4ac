"""HTML as a document: the main text of a web page, or all the text of a user's own file."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urldefrag, urljoin

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from lxml.html import HtmlElement, HTMLParser

from ...domain.evidence import SourceKind
from ...domain.notices import notice
from ..document import Document, Link, Unreadable
from . import text_document
from .dates import stated_date
from .decoding import decode, decode_page
from .html_text import one_line, render, simplify

# Importing trafilatura would tell the user about SOCKS support in a downloader that is not used.
warnings.filterwarnings("ignore", module=r"urllib3\.contrib\.socks")

MAX_LINKS = 300
MAX_TITLE = 300
MAX_WEB_ELEMENTS = 60_000
SHORT_PAGE = 400
NOTICE_LENGTH = 800  # a longer text that uses a bot check's words is about bot checks

_INVISIBLE = ("head", "title", "script", "style", "template", "svg", "rt", "rp", "iframe", "annotation")
_FURNITURE = ("nav", "footer", "button", "select", "dialog")
_LENGTH = "string-length(normalize-space())"
# lxml refuses text with these in it, whether they are written plainly or as references.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCES = re.compile(
    r"&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])(?![0-9])|x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef])(?![0-9a-f]));?",
    re.IGNORECASE,
)
_BOT_CHECK = re.compile(
    r"^just a moment|^attention required|^access denied|checking (?:if the site connection|your browser)"
    r"|(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:a human|human|not a (?:ro)?bot)"
    r"|making sure you['’]re not a bot|are you a (?:robot|human)|(?:complete|solve) the (?:captcha|security check)"
    r"|enable javascript and cookies to continue|unusual traffic from your|pardon our interruption"
    r"|incapsula incident|press (?:&|and) hold to confirm|you have been blocked"
    r"|ロボットでは(?:ない|ありません)|人間であることを(?:確認|証明)|ブラウザを確認しています",
    re.IGNORECASE | re.MULTILINE,
)
_SHELL = re.compile(
    r"(?:enable|turn on|requires?) javascript|javascript (?:is (?:required|disabled|not enabled)|enabled|must be)"
    r"|\A\W*loading\W*\Z|\A\W*読み込み中\W*\Z|javascript ?[をが](?:有効|無効)",
    re.IGNORECASE,
)
_PUBLISHED_META = {
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "pubdate", "publishdate", "publish_date", "parsely-pub-date"),
}
_PUBLISHED_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')


def read_html(data: bytes, *, source: str, kind: SourceKind, charset: str | None = None) -> Document:
    markup = decode_page(data, charset, source) if kind == "web" else decode(data)
    tree = _parse(_CONTROL_REFERENCES.sub("", _CONTROLS.sub("", markup)), kind)
    title = one_line(tree.xpath("string((//title[not(ancestor::svg)])[1])") or tree.xpath("string(//h1)"))
    published = _published(tree)
    base = tree.xpath("string(//base/@href)")
    etree.strip_elements(tree, *_INVISIBLE, with_tail=False)
    if kind != "local" and tree.xpath("count(//*)") > MAX_WEB_ELEMENTS:
        raise Unreadable(notice("web.too_complex"))
    simplify(tree)
    main = tree if kind == "local" else _main(tree)
    text = render(main)
    if kind != "local":
        _refuse_junk(title, text)
    if not text:
        raise Unreadable(notice("web.no_text"))
    document = text_document(text, source=source, title=title[:MAX_TITLE] or source, kind=kind)
    return replace(document, links=_links(main, source, base), published=published)


def _parse(markup: str, kind: SourceKind) -> Any:
    huge = kind == "local"  # 2,048 levels of nesting, not 256
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=huge, collect_ids=False)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(HtmlElement))  # the usual one calls into Python
    # Browsers show what follows these end tags; libxml2 drops it.
    tree = etree.fromstring(re.sub(r"(?i)</(?:html|body)\s*>", "", markup).encode(errors="ignore") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable(notice("web.too_complex"))
    if tree is None:
        raise Unreadable(notice("web.no_text"))
    return tree


def _main(tree: Any) -> Any:
    etree.strip_elements(tree, *_FURNITURE, with_tail=False)
    length = tree.xpath(_LENGTH)
    # Where there is little to leave out, the page's own markup is the more faithful.
    if length < SHORT_PAGE:
        return tree
    from trafilatura import bare_extraction

    found: Any = bare_extraction(tree, fast=True, include_comments=False, include_links=True, output_format="xml")
    return tree if found is None or found.body.xpath(_LENGTH) > 0.99 * length else found.body


def _refuse_junk(title: str, text: str) -> None:
    if len(text) < NOTICE_LENGTH and _BOT_CHECK.search(f"{title}\n{text}"):
        raise Unreadable(notice("web.bot_check"))
    if len(text) < NOTICE_LENGTH / 3 and _SHELL.search(text):
        raise Unreadable(notice("web.no_text"))


def _published(tree: Any) -> str | None:
    """Only what the page's metadata states. A date in the text or the address may be of anything."""
    stated = [
        meta.get("content")
        for meta in tree.iter("meta")
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower() in _PUBLISHED_META
    ]
    if own := next(filter(None, map(stated_date, stated)), None):
        return own
    # These also date comments and other articles, so they count only when they agree.
    stated = tree.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")
    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        stated += _PUBLISHED_JSON.findall(script)
    dates = set(filter(None, map(stated_date, stated)))
    return dates.pop() if len(dates) == 1 else None


def _links(main: Any, source: str, base: str) -> list[Link]:
    links: dict[str, Link] = {}
    for anchor in main.iter("a", "ref"):
        target = anchor.get("href" if anchor.tag == "a" else "target", "").strip()
        text = one_line("".join(anchor.itertext()))
        if not text or not target or target.startswith("#"):
            continue
        with suppress(ValueError):
            url = urldefrag(urljoin(urljoin(source, base), target)).url
            if url.startswith(("http://", "https://")) and url != source:
                links.setdefault(url, Link(url, text[:MAX_TITLE]))
        if len(links) == MAX_LINKS:
            break
    return list(links.values())
