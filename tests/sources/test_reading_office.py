import io
import json
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from deepthink.sources.document import Unreadable
from deepthink.sources.reading import read_document

SCAN = "q 200 0 0 200 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"
FONTS = """/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
/Vertical << /Type /Font /Subtype /Type0 /BaseFont /Ryumin-Light /Encoding /UniJIS-UCS2-V /DescendantFonts [
<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Ryumin-Light
/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >> ] >>"""


def pdf(*pages, trailer=""):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        resources = f"/MediaBox [0 0 600 800] /Resources << /Font << {FONTS} >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode()


def line(text):
    return f"BT /Latin 12 Tf 50 700 Td ({text}) Tj ET"


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def read(data, name):
    return read_document(data, source=name, kind="local")


def refusal(data, name):
    with pytest.raises(Unreadable) as caught:
        read(data, name)
    return caught.value.reason["code"]


def test_a_pdf_gives_its_pages_and_names_those_that_are_scans():
    document = read(pdf(line("Revenue rose"), SCAN, SCAN, "", line("Costs fell")), "download")
    assert [(p["location"]["first"], p["text"]) for p in document.passages] == [(1, "Revenue rose"), (5, "Costs fell")]
    assert document.gaps == [{"code": "files.pages_without_text", "values": {"pages": "2-3"}}]


def test_vertical_japanese_reads_from_right_to_left():
    columns = ["今期の売上は増えた", "来期は横ばいと見る", "投資は見送りとする"]
    page = " ".join(
        f"BT /Vertical 12 Tf {500 - 20 * number} 700 Td <{text.encode('utf-16-be').hex()}> Tj ET"
        for number, text in enumerate(columns)
    )
    assert read(pdf(page), "a.pdf").text.split() == columns


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda number: read(pdf(line(f"Report {number}")), "a.pdf").text, range(40)))
    assert texts == [f"Report {number}" for number in range(40)]


def test_scanned_locked_and_damaged_files_each_say_so():
    assert refusal(pdf(SCAN), "a.pdf") == "files.no_text"
    assert refusal(pdf(line("Secret"), trailer=LOCK), "a.pdf") == "files.encrypted"
    assert refusal(b"%PDF-1.4 and nothing more", "a.pdf") == "files.corrupt"
    assert refusal(saved(docx.Document())[:3000], "a.docx") == "files.corrupt"
    locked = b"\xd0\xcf\x11\xe0" + bytes(500) + "EncryptedPackage".encode("utf-16-le")
    assert {refusal(locked, name) for name in ("a.docx", "a.pptx", "a.xlsx")} == {"files.encrypted"}


def test_a_zip_bomb_is_refused_whether_or_not_it_admits_its_size():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * 51_000_000)
    honest = buffer.getvalue()
    assert refusal(honest, "a.docx") == "files.unpacks_too_large"
    lying = honest.replace((51_000_000).to_bytes(4, "little"), (100).to_bytes(4, "little"))
    assert refusal(lying, "a.docx") == "files.corrupt"


def test_word_tables_repeat_their_header_under_their_heading():
    document = docx.Document()
    document.add_heading("料金表", 1)
    table = document.add_table(0, 2)
    for row in [("プラン", "月額"), *((f"プラン{number}", f"{number}00円") for number in range(80))]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    passages = read(saved(document), "a.docx").passages
    assert len(passages) > 1
    assert all("| プラン | 月額 |" in p["text"] and p["location"]["name"] == "料金表" for p in passages)
    assert "| プラン79 | 7900円 |" in passages[-1]["text"]


def test_word_reads_with_tracked_changes_accepted_and_keeps_the_footer():
    document = docx.Document()
    paragraph = document.add_paragraph("The fee is ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>ten</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>twelve</w:t></w:r></w:ins>"))
    document.sections[0].footer.paragraphs[0].text = "Draft, not agreed"
    assert read(saved(document), "a.docx").text == "The fee is twelve\n\nFooter:\nDraft, not agreed"


def test_slides_give_groups_tables_charts_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Outlook"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped words"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "Tabled words"
    figures = CategoryChartData()
    figures.categories = ["East", "West"]
    figures.add_series("Sales", (19, 21))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, figures)
    slide.notes_slide.notes_text_frame.text = "Say it slowly"
    [passage] = read(saved(deck), "a.pptx").passages
    assert passage["location"] == {"unit": "slide", "first": 2, "last": 2, "name": "Outlook"}
    assert passage["text"].split("\n\n") == [
        "Outlook",
        "Grouped words",
        "| Tabled words |",
        "Sales: East = 19, West = 21",
        "Notes: Say it slowly",
    ]


def test_real_office_files_yield_their_phrases(data_dir):
    def squeezed(text):
        return "".join(unicodedata.normalize("NFKC", text).split())

    folder = data_dir / "office_files"
    for row in map(json.loads, (folder / "index.jsonl").read_bytes().splitlines()):
        data = (folder / row["file"]).read_bytes()
        if not row["must_include"]:
            assert refusal(data, row["file"]) == "files.no_text"
        for phrase in row["must_include"]:
            assert any(squeezed(phrase) in squeezed(p["text"]) for p in read(data, row["file"]).passages), phrase
