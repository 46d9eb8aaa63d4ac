import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.tokens import estimate_tokens
from deepthink.sources.document import Unreadable
from deepthink.sources.reading import read_document, text_document
from deepthink.sources.reading.decoding import decode

JAPANESE = "髙橋さんは、新しい料金プラン①の価格を月額１，２００円に決めました。\n"
PROSE = "The team weighed the cost of the migration against the risk of waiting another year. " * 6


def read(content, name, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_document(data, source=name, kind="local", **options)


def names(document):
    return [passage["location"]["name"] for passage in document.passages]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((JAPANESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp932")),
        *(("予算は来年度に見直します。\n", name) for name in ("euc-jp", "iso-2022-jp")),
        *((PROSE + JAPANESE, name) for name in ("utf-16-le", "utf-16-be", "cp932")),
        ("It’s the team’s plan, at £5 a seat.\n", "cp1252"),
        ("# coding: cp1252\nname = 'é'\n", "utf-8"),
        ("plain words " * 30_000 + "é 日本\n", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_text_reads_the_same_in_every_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert read(text.encode(encoding), "notes.txt").text == text


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_change_nothing(ending):
    text = f"# One\n\n{PROSE}\n\n# Two\n\n{PROSE}\n"
    assert read(text.replace("\n", ending), "a.md").spans == read(text, "a.md").spans


FRAGMENTS = [
    "\n",
    "\n\n",
    " ",
    "# H\n",
    "```\n",
    "====\n",
    "def f():\n",
    "  x = 1\n",
    "key:\n",
    "\f",
    "word ",
    "日本語。",
]
FRAGMENTS += ["x" * 700, "あ" * 300, "😀" * 200, "class A:\n", "// c\n", "int f(a) {\n", "■ 見出し\n", "\u2028"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40), st.sampled_from(["md", "rst", "txt", "py", "c", "yaml"]))
def test_passages_are_bounded_slices_that_lose_nothing(fragments, suffix):
    text = "".join(fragments) + "end"
    passages = read(text, f"file.{suffix}").passages
    lines = text.split("\n")
    assert "".join("".join(passage["text"].split()) for passage in passages) == "".join(text.split())
    for passage in passages:
        first, last = passage["location"]["first"], passage["location"]["last"]
        assert passage["text"] in "\n".join(lines[first - 1 : last])
        assert passage["text"].count("\n") == last - first
        assert estimate_tokens(passage["text"]) <= 450


def test_markdown_is_cut_at_headings_but_not_at_comments_in_code():
    text = f"---\ntitle: The plan\n---\n# Costs\n\n{PROSE}\n\n```sh\n# install\n```\n\nRisks\n-----\n\n{PROSE}\n"
    document = read(text, "plan.md")
    assert (document.title, names(document)) == ("The plan", ["Costs", "Risks"])


def test_restructured_text_keeps_a_heading_with_its_rules():
    document = read(f"=====\nCosts\n=====\n\n{PROSE}\n\n=====\nRisks\n=====\n\n{PROSE}", "plan.rst")
    assert names(document) == ["Costs", "Risks"]
    assert document.passages[1]["text"].startswith("=====\nRisks")


def test_python_is_cut_into_functions_and_the_methods_of_large_classes():
    body = "        total = total + measure(item, unit)\n" * 20
    text = f"# Why.\n@cached\ndef load():\n{body}\nclass Store:\n    def get(self):\n{body}\n    def put(self):\n{body}"
    document = read(text, "store.py")
    assert names(document) == ["load", "Store, Store.get", "Store.put"]
    assert document.passages[0]["text"].startswith("# Why.\n@cached")


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("a.ts", "export async function NAME(id: string) {"),
        ("a.js", "export const NAME = async (id) => {"),
        ("a.go", "func (s *Server) NAME(id string) error {"),
        ("a.rs", "pub(crate) fn NAME(id: u32) -> Result<()> {"),
        ("A.java", "    public static List<String> NAME(int id) throws IOException {"),
        ("a.c", "static int *NAME(int id)\n{"),
        ("a.sql", "CREATE TABLE NAME ("),
        ("old.py", "def NAME():\n    print 'Python 2'"),
        ("a.yaml", "NAME:"),
        ("a.toml", "[NAME]"),
    ],
)
def test_other_code_and_data_is_cut_at_definitions(name, opening):
    body = "\n    if (ready(item)) {\n    total = total + measure(item);\n    }" * 8 + "\n}\n\n"
    text = "".join(opening.replace("NAME", word) + body for word in ("first", "second"))
    assert names(read(text, name)) == ["first", "second"]


def test_escaped_json_reads_like_unescaped():
    value = {"plan": "価格😀 café", "path": "C:\\u4e00", "quote": '"\x01'}
    assert read(json.dumps(value), "a.json").text == json.dumps(value, ensure_ascii=False)


def test_a_notebook_gives_cells_and_outputs_without_pictures():
    outputs = [{"output_type": "display_data", "data": {"image/png": "iVBORw0K", "text/plain": ["0.93"]}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Churn\n", "By month"]},
        {"cell_type": "code", "source": "score()", "outputs": outputs},
    ]
    passage = read(json.dumps({"cells": cells}), "a.ipynb").passages[1]
    assert passage["text"] == "score()\n\n0.93"
    assert passage["location"] == {"unit": "cell", "first": 2, "last": 2, "name": "Churn"}


def test_the_media_type_outranks_the_name():
    page = f"<html><body><p>{PROSE}</p><script>hidden()</script></body></html>"
    assert "hidden" not in read(page, "page.php", media_type="text/html; charset=utf-8").text


def test_given_text_can_always_be_stored():
    assert text_document("a\0b\ud800c", source="s", title="t\0", kind="web").passages[0]["text"] == "abc"


@pytest.mark.parametrize(
    ("data", "name", "code"),
    [
        (b" \n", "a.txt", "files.empty"),
        (b"\xef\xbb\xbf", "a.txt", "files.empty"),
        (bytes(range(256)) * 4, "a.dat", "files.not_text"),
        (b"{\\rtf1 hello}", "a.rtf", "files.needs_converting"),
        (b"{not json", "a.ipynb", "files.corrupt"),
        (b"word " * 4_000_001, "a.log", "files.too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, name, code):
    with pytest.raises(Unreadable) as refusal:
        read(data, name)
    assert refusal.value.reason["code"] == code
