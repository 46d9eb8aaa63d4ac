"""PDF, page by page."""

import re
import threading
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from ...domain.evidence import SourceKind
from ...domain.notices import notice
from ..document import Document, Unreadable
from .cutting import join_parts
from .text import clean

MAX_PAGES = 5000
_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents
_PLACEHOLDER_TITLE = re.compile(r"^\W*(?:untitled|anonymous|無題)\W*$|^Microsoft \w+ - |^PowerPoint ", re.IGNORECASE)
_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_NO_LETTER = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's mark where it has joined a word that was split over lines


class _Column(NamedTuple):
    text: str
    x: float
    bottom: float
    top: float
    upright: bool


def read_pdf(data: bytes, *, source: str, kind: SourceKind) -> Document:
    with _PDFIUM:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
            raise Unreadable(notice("files.encrypted" if locked else "files.corrupt")) from None
        with closing(pdf):
            if len(pdf) > MAX_PAGES:
                raise Unreadable(notice("files.too_many_pages", limit=f"{MAX_PAGES:,}"))
            title = clean(pdf.get_metadata_value("Title")).strip()
            pages = [_read_page(pdf, index) for index in range(len(pdf))]
    if not any(pages):
        raise Unreadable(notice("files.no_text"))
    unread = [number for number, page in enumerate(pages, 1) if page is None]
    gaps = [notice("files.pages_without_text", pages=_ranges(unread))] if unread else []
    if _PLACEHOLDER_TITLE.search(title):
        title = ""
    return Document(source, title, kind, *join_parts([("", page or "") for page in pages], "page"), gaps=gaps)


def _read_page(pdf: pdfium.PdfDocument, index: int) -> str | None:
    """None for a page that shows something but yields no text: a scan, or a font that does not name its letters."""
    with closing(pdf[index]) as page, closing(page.get_textpage()) as letters:
        text = letters.get_text_range()
        if _JAPANESE.search(text) and len(text) == letters.count_chars():
            text = _in_reading_order(text, letters)
        text = clean(_LINE_END_HYPHEN.sub("-", text)).strip()
        if not text:
            return None if any(page.get_objects([FPDF_PAGEOBJ_IMAGE])) else ""
        text, unnamed = _NO_LETTER.subn("", text)
        return None if unnamed > len(text) // 2 else text


def _in_reading_order(text: str, letters: pdfium.PdfTextPage) -> str:
    """Vertical writing runs from right to left within each tier of the page, and PDFium may give it left to right."""
    columns = []
    for line in re.finditer(r"[^\r\n]*[^\r\n ]", text):
        left, _, _, top = letters.get_charbox(line.end() - len(line[0].lstrip(" ")), loose=True)
        last_left, bottom, last_right, _ = letters.get_charbox(line.end() - 1, loose=True)
        columns.append(_Column(line[0], left, bottom, top, abs(last_left - left) <= last_right - last_left))
    if 2 * sum(len(column.text) for column in columns if column.upright and len(column.text) > 1) < len(text):
        return text
    tiers: list[list[_Column]] = []
    bottom = top = 0.0
    for column in columns:
        if tiers and column.upright and tiers[-1][-1].upright and column.bottom < top and column.top > bottom:
            tiers[-1].append(column)
            bottom, top = min(bottom, column.bottom), max(top, column.top)
        else:
            tiers.append([column])
            bottom, top = column.bottom, column.top
    return "\n".join(column.text for tier in tiers for column in sorted(tier, key=lambda column: -round(column.x / 4)))


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
