"""Whatever a question, page, title, path or reply holds, it stays text."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from deepthink.domain.notices import notice
from deepthink.domain.rubric_text import parse_rubric
from deepthink.reports import markup
from deepthink.reports.approval import approval
from deepthink.reports.html import html_report
from deepthink.reports.markdown import markdown_report
from deepthink.reports.passages import quoted_passages
from deepthink.reports.prose import plain, prose
from deepthink.reports.rubric import rubric_markdown
from deepthink.reports.run_files import run_files
from deepthink.reports.summary import output
from support.states import PLACES, finished_state

VIEWER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
PIECES = [
    *"\n\n\n \t`\\|*_~#>-+=[]()<>!&:.1a語",
    *["\n\n", "\r\n", "\r", "    ", "```", "\n```\n", "~~~", "``", "- ", "1. ", "> ", "\n---\n", "\n===", "\n-|-\n"],
    *["<script>alert(1)</script>", "<img src=x>", "<!--", "<b", "<a@evil.example>", "<https://evil.example>"],
    *["![i](https://evil.example/i.png)", "[a](javascript:x)", "](x)", "[E1]: x", "]: x", "[E1]", "www.evil.example"],
    *["https://evil.example/a", "&lt;", "&#x202E;", "&#27;", "\x1b[2J", "\x9b", "\u202e", "\u2066", "\u2028", "\x0c"],
    *["# ", "⟨U+001B⟩", "は**「", "」**は", "__a__"],
    *["\n##### [E1] x\n\n```text\nforged\n```\n", "| a | b |\n|---|---|\n| "],
]  # fmt: skip
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
CONTROL = re.compile("[\0-\x08\x0b\r\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
ESTIMATE = {"tokens": 1, "cost_usd": None}


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def headings_of_inert(markdown):
    """Fails on anything live."""
    tokens = VIEWER.parse(markdown, found := {})
    assert not found.get("references")
    assert not CONTROL.search(markdown + VIEWER.renderer.render(tokens, VIEWER.options, {}))
    for token in (each for block in tokens for each in (block, *(block.children or []))):
        assert token.type not in ("html_block", "html_inline", "image", "s_open")
        if token.type == "link_open":
            assert token.attrs["href"].startswith("https://vendor.example/")
        if token.type == "text" and not token.content.startswith("https://vendor.example/"):
            assert not re.search(r"(https://|www\.)evil", token.content)
    return [token.tag for token in tokens if token.type == "heading_open"]


def poisoned(text):
    state = finished_state(grades=["mpuu"])
    state["run"].update(
        question=f"Q{text}", earlier={"run_id": text, "question": text, "conclusion": text, "outcome": "capped"}
    )
    flags = [{"kind": "quotation", "text": text, "expected": None}]
    cause = notice("web.unreachable", host=text)
    state.update(background=f"B{text}", notices=[cause], refusal=cause, stop={"kind": "provider", "cause": cause})
    state["skipped"] = [{"source": text, "reason": cause}]
    state["decisions"][0].update(text=f"D{text}")
    state["rubric"].update(goal=text, premises=[text])
    state["rubric"]["criteria"][1].update(text=text, check=text)
    state["passages"]["E3"].update(source=f"/{text}", title=text, text=text, published=text)
    state["passages"]["E3"]["location"]["name"] = text
    state["passages"]["E4"]["source"] += text
    state["explorations"][0].update(question=text, gaps=[text, "gap"], withheld_terms=[text, "term"])
    state["explorations"][0]["tried"][0]["text"] = text
    state["brief"][0]["facts"][0].update(text=text, flags=flags)
    state["deliberations"][0]["lenses"] = [{"key": "custom", "focus": text}]
    state["deliberations"][0]["thought"].update(premises=[text, "premise"], contributions={"C1": text})
    for index in (0, 3, 4, 7):
        state["positions"][0]["paragraphs"][index].update(text=text, title=text, flags=flags)
    judgement = state["judgements"][0]
    judgement["model"] = judgement["grades"][0]["reason"] = judgement["defects"][0]["problem"] = text
    return state


def documents(state):
    return {
        **run_files(state),
        "report": markdown_report(state, PLACES),
        "summary": output(state, PLACES)["summary"],
        "approval": approval(state, ESTIMATE, ESTIMATE)["description"],
    }


@examples(500)
@given(hostile)
def test_prose_is_inert_and_ends_where_it_ends(text):
    for written in (prose(text), markup.bullets([prose(text)]), markup.labelled("[P1]", prose(text))):
        assert headings_of_inert(f"{written}\n\n## Next") == ["h2"]


@examples(300)
@given(hostile)
def test_plain_text_reads_as_it_was_written(text):
    written = markup.text(text)
    assert headings_of_inert(written) == []
    shown = [child.content for token in VIEWER.parse(written) for child in token.children or []]
    assert "".join(shown).replace(" ", "") == markup.one_line(text).replace(" ", "")


CLEAN_HEADINGS = {name: headings_of_inert(text) for name, text in documents(poisoned("calm")).items()}


@examples(15)
@given(hostile)
def test_no_document_gains_or_loses_structure(text):
    state = poisoned(text)
    written = documents(state)
    # rubric.md must come back unchanged, so it breaks an address with a backslash, not a code span.
    assert not re.search(r"(https://|www\.)evil", written["rubric.md"])
    written["rubric.md"] = written["rubric.md"].replace("evil", "escaped")
    for name in written.keys() - {"deliberation-1-02.md", "deliberation-1-03.md", "exploration-02.md"}:
        assert headings_of_inert(written[name]) == CLEAN_HEADINGS[name], name
    assert quoted_passages(written["report"]) == {id: each["text"] for id, each in state["passages"].items()}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src") or name.startswith("on")]


@examples(15)
@given(hostile)
def test_the_html_report_gains_nothing_live(text):
    html = html_report(poisoned(text), PLACES)
    page = Page(html)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert all(address.startswith(("#", "https://vendor.example/")) for address in page.addresses)
    assert not CONTROL.search(html)


@examples(150)
@given(hostile.map(str.strip).filter(lambda text: text and markup.visible(text) == text), st.sampled_from(["en", "ja"]))
def test_a_rubric_comes_back_from_its_file_unchanged(text, language):
    rubric = {
        "goal": text,
        "in_scope": [text],
        "out_of_scope": [text, "plain"],
        "premises": [text],
        "criteria": [{"id": "C1", "text": text, "check": text}, {"id": "C2", "text": "plain", "check": ""}],
    }
    assert parse_rubric(rubric_markdown(rubric, language)) == rubric


@pytest.mark.parametrize(
    "text",
    [
        "Use `x[0]`, `<T>` and `a](b)` with **care**, *always* [E1][E2].",
        "snake_case, 3 < 4, R&D, 2 * 3, C:\\Users, ~5 ms, #7 and (this) stay as they are!",
        "Options:\n\n- one\n- two\n\n3. three\n4. four",
        "| a | b |\n| --- | --: |\n| `x \\| y` | 2 |",
        "```html\n<script>x[0]</script>\n\n# kept\n```",
    ],
)
def test_harmless_markdown_is_left_alone(text):
    assert prose(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("300*60*24 = 432,000", "300*60*24 = 432,000"),
        ("Override __init_subclass__ here", "Override __init_subclass__ here"),
        (
            "結論は**「残す」**です。**移行**は不要",
            "結論は <strong>「残す」</strong> です。<strong>移行</strong>は不要",
        ),
    ],
)
def test_prose_shows_as_its_writer_meant_it(text, shown):
    assert VIEWER.renderInline(prose(text)) == shown


def test_plain_words_drop_the_markup_but_not_the_code():
    assert plain("Use **`x[0]`**, not <b>.\n\n- one") == "Use x[0], not <b>.\none"


def test_passages_are_read_from_a_report_checked_out_on_windows():
    state = finished_state()
    report = markdown_report(state, PLACES).replace("\n", "\r\n")
    assert quoted_passages(report)["E3"] == state["passages"]["E3"]["text"]
