import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.sources.document import Link, Unreadable
from deepthink.sources.reading.html import read_html
from support.web import article

SOURCE = "https://a.example/docs/page"
PROSE = "".join(f"<p>Tidal turbines at site {number} ran for six years without a failure.</p>" for number in range(9))
SIDEBAR = "<div class='sidebar'>" + "<a href='/other'>Another story that you may like</a>" * 9 + "</div>"
JAPANESE = "潮力発電の導入費用は①髙く、１キロワットあたり約五十万円です。"
both_kinds = pytest.mark.parametrize("kind", ["web", "local"])


def read(body, kind="web", head=""):
    page = f"<html><head><title>Tides</title>{head}</head><body><nav><a href='/'>Home</a></nav><article>{PROSE}{body}"
    return read_html(
        f"{page}</article>{SIDEBAR}<footer>Small print</footer></body></html>".encode(), source=SOURCE, kind=kind
    )


def test_a_web_page_gives_its_main_text_and_a_local_file_all_of_it():
    body = "<script>hidden()</script><style>p {}</style><!-- hidden -->"
    web, local = read(body), read(body, "local")
    assert (web.title, local.title) == ("Tides", "Tides")
    assert [word in web.text for word in ("turbines", "Home", "Small print", "hidden")] == [True, False, False, False]
    assert [word in local.text for word in ("turbines", "Home", "Small print", "hidden")] == [True, True, True, False]


@both_kinds
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h2>Costs</h2><p>They <b>fell</b> by <i>half</i>.</p>", "## Costs\n\nThey fell by half."),
        ("<ul><li>Cheap to run</li><li>Dear to build</li></ul>", "- Cheap to run\n- Dear to build"),
        ("<pre><code>if x[0] &lt; 1:\n    <span>go</span>()\n</code></pre>", "```\nif x[0] < 1:\n    go()\n```"),
        ("<pre>def f():\n    return  1</pre>", "```\ndef f():\n    return  1\n```"),
        ("<pre><div>a = 1</div><div>b = 2</div></pre>", "```\na = 1\nb = 2\n```"),
        ("<p>Call <code>run()</code> first.</p>", "Call run() first."),
        ("<p>About 10<sup>6</sup> homes pay <del>$90</del> $70.</p>", "About 10^6 homes pay ~~$90~~ $70."),
        ("<p><ruby>潮<rp>(</rp><rt>しお</rt><rp>)</rp></ruby>の力で\n発電する。</p>", "潮の力で発電する。"),
        ("<p>Ca\0ble co&#0;st</p>", "Cable cost"),
        (
            "<table><tr><th>Site</th><th colspan=2>Cost</th></tr><tr><td>a|b</td><td>1</td><td>2</td></tr></table>",
            "| Site | Cost | Cost |\n| --- | --- | --- |\n| a\\|b | 1 | 2 |",
        ),
        (
            "<table><tr><th>Site</th><th>Year</th><th>MW</th></tr><tr><td rowspan=2>North</td><td></td><td>6</td></tr>"
            "<tr><td>2024</td><td>8</td></tr></table>",
            "| Site | Year | MW |\n| --- | --- | --- |\n| North |  | 6 |\n| North | 2024 | 8 |",
        ),
    ],
)
def test_structure_survives(kind, markup, text):
    document = read(markup, kind)
    assert text in document.text
    assert "\0" not in document.text


def test_links_of_the_main_text_are_absolute_and_stay_out_of_the_text():
    page = read(
        '<p>The <a href="../data#top">full data</a> back this, as do <a href="#n1">the notes</a> below and, we are '
        'told, <a href="mailto:a@a.example">the authors</a> of the study that first made the claim.</p>'
    )
    assert page.links == [Link("https://a.example/data", "full data")]
    assert "The full data back this" in page.text


def test_a_short_page_keeps_its_paragraphs_and_links():
    markup = article("Tides", ["One fact.", "Another fact."], [("/more", "the report")])
    page = read_html(markup.encode(), source=SOURCE, kind="web")
    assert "One fact.\n\nAnother fact." in page.text
    assert "About us" not in page.text
    assert page.links == [Link("https://a.example/more", "the report")]


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ('<meta property="article:published_time" content="2024-03-05T23:00:00-08:00">', "2024-03-05"),
        ('<meta name="citation_date" content="2024/3/5">', "2024-03-05"),
        ('<script type="application/ld+json">{"datePublished": "2024-03-05"}</script>', "2024-03-05"),
        ('<meta name="pubdate" content="03/05/2024">', None),
        ('<meta name="citation_date" content="2024">', None),
        ('<meta property="article:modified_time" content="2024-03-05">', None),
    ],
)
def test_a_date_is_stated_or_absent(head, published):
    assert read("<p>On 2020-01-02 it rained. Copyright 2019.</p>", head=head).published == published


@both_kinds
@pytest.mark.parametrize(
    ("text", "saved", "declared"),
    [
        (JAPANESE, "cp932", "Shift_JIS"),
        ("価格", "cp932", "shift_jis"),
        (JAPANESE, "cp932", "x-sjis"),
        ("潮力発電の費用", "euc_jp", "EUC-JP"),
        ("潮力発電の費用", "iso2022_jp", "ISO-2022-JP"),
        ("Цена", "cp1251", "windows-1251"),
        ("Größe: 5 € – “gut”", "cp1252", "iso-8859-1"),
        (JAPANESE, "utf-16", "utf-8"),
        (JAPANESE, "utf-8-sig", "utf-16"),
    ],
)
def test_text_is_intact_however_the_page_was_saved(kind, text, saved, declared):
    assert read_html(declaring(declared, text).encode(saved), source=SOURCE, kind=kind).text == text


@pytest.mark.parametrize(
    ("text", "saved", "declared"),
    [(JAPANESE, "utf-8", "Shift_JIS"), ("Größe: 5 €", "utf-8", "iso-8859-1"), (JAPANESE, "cp932", "utf-8")],
)
def test_a_file_saved_anew_with_its_old_declaration_is_intact(text, saved, declared):
    assert read_html(declaring(declared, text).encode(saved), source=SOURCE, kind="local").text == text


def declaring(charset, text):
    meta = f'<meta http-equiv="Content-Type" content="text/html; charset={charset}">'
    return f"<html><head>{meta}</head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize("text", [JAPANESE, "Die Größe der Anlage wächst, später auch für Köln."])
def test_one_broken_byte_does_not_garble_a_page(text):
    page = f"<meta charset=utf-8><p>{text}</p><p>cut ".encode() + b"\xe3\x81</p>"
    assert text in read_html(page, source=SOURCE, kind="web").text


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("<title>Just a moment...</title><body><script>go()</script>", "web.bot_check"),
        ("<h1>a.example</h1><p>Verifying you are human. This may take a few seconds.</p>", "web.bot_check"),
        ("<h1>Access Denied</h1>You don't have permission to access this server.", "web.bot_check"),
        ("<p>ロボットではないことを確認してください。</p>", "web.bot_check"),
        ("<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>", "web.no_text"),
        ("<nav><a href=/>Home</a></nav><div id=app>Loading…</div><footer>Small print</footer>", "web.no_text"),
        ("", "web.no_text"),
        ("<div>" * 5000 + "deep", "web.too_complex"),
        ("<p>a</p>" * 70_000, "web.too_complex"),
    ],
    ids=lambda value: value[:20],
)
def test_junk_is_refused_with_its_reason(markup, code):
    with pytest.raises(Unreadable) as refusal:
        read_html(markup.encode(), source=SOURCE, kind="web")
    assert refusal.value.reason["code"] == code


def test_an_article_about_bot_checks_is_read():
    paragraphs = [f"Study {number} found that being asked to verify you are human loses sales." for number in range(20)]
    assert "Study 19" in read_html(article("Are you a robot?", paragraphs).encode(), source=SOURCE, kind="web").text


TAGS = [
    "p",
    "div",
    "table",
    "tr",
    "td",
    "td colspan=3",
    "th rowspan=2",
    "caption",
    "ul",
    "li",
    "pre",
    "code",
    "h2",
    "b",
]
TAGS += ["br", "a href='http://['", "/p", "/td", "/table", "/pre", "/li", "/body", "/html"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(TAGS), min_size=1, max_size=25))
def test_tag_soup_loses_no_word_of_a_local_file_and_never_crashes(tags):
    markup = "".join(f"<{tag}> w{number}x " for number, tag in enumerate(tags)).encode()
    text = read_html(markup, source="soup.html", kind="local").text
    assert all(f"w{number}x" in text for number in range(len(tags)))
    with suppress(Unreadable):
        read_html(markup, source=SOURCE, kind="web")


@both_kinds
def test_real_pages_yield_their_phrases(data_dir, kind):
    folder, wrong = data_dir / "web_pages", []
    for line in (folder / "index.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        page = read_html((folder / row["file"]).read_bytes(), source=row["url"] or SOURCE, kind=kind)
        text = "".join(page.text.split())
        wanted = row["must_include"] or row["gold_text"].split("\n\n")[:2]
        wrong += [(row["id"], phrase) for phrase in wanted if "".join(phrase.split()) not in text]
        if kind == "web":
            wrong += [(row["id"], phrase) for phrase in row["must_exclude"] if "".join(phrase.split()) in text]
    # A standfirst and a photo's caption that stand outside the article's body.
    assert wrong == (
        [("traf-08", "bei VW mehren sich"), ("traf-08", "VW-Chef Herbert Diess:")] if kind == "web" else []
    )
