"""Markup and terminal escapes in the question, a page, a file, each reply and a provider's error."""

import lxml.html
import pytest
from markdown_it import MarkdownIt

from support.model import Status
from support.processes import Process
from support.terminal import Terminal
from support.web import article
from support.world import QUESTION

HOSTILE = (
    "a | b <script>alert(1)</script> <img src=//planted.invalid/a onerror=alert(1)> ![x](http://planted.invalid/b.png)"
    " [click](javascript:alert(1)) </pre></style><!-- \x1b]0;title\x07 \x1b[2J \x9b2J \u202e\r"
    "\n\n# Planted heading\n\n```\n~~~\n<iframe src=//planted.invalid></iframe>"
    "\n\n[E1]: http://planted.invalid/c\n| c |"
)
CONTROLS = set("\x1b\x07\x9b\u202e")
PROSE = {"background", "goal", "in_scope", "text", "check", "gaps", "premises", "objection", "consequences"}
PROSE |= {"conclusion", "title", "reason", "next_step", "question"}


def poisoned(value, key=""):
    if isinstance(value, dict):
        return {key: poisoned(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [poisoned(each, key) for each in value]
    return f"{value} {HOSTILE}" if key in PROSE and isinstance(value, str) else value


@pytest.fixture(autouse=True)
def hostile_world(world):
    world.web.add_page("/hostile", article(HOSTILE, [f"SQLite locking under postgres write load. {HOSTILE}"] * 2))
    world.web.results = lambda _: ["/hostile"]
    (world.root / "notes/<img src=x>|`a`.md").write_text(f"Postgres write load. {HOSTILE}", encoding="utf-8")
    world.player.verdicts = ("think", "pass")

    def reply(request):
        if request.role == "deliberate" and "<lens>\nSecond" in request.prompt:
            return Status(500, HOSTILE, {"Retry-After": "0"})
        return poisoned(world.player(request))

    world.model.reply = reply


def assert_inert(page, name):
    tree = lxml.html.fromstring(page)
    assert not tree.xpath("//img | //iframe | //*[@src] | //*[@onerror]"), name
    assert not [each for each in tree.xpath("//script") if "alert(1)" in each.text_content()], name
    assert not [url for url in tree.xpath("//@href") if "planted" in url or url.startswith("javascript")], name
    assert not tree.xpath("//h1[starts-with(., 'Planted')]"), name
    assert not CONTROLS & set(tree.text_content()), name
    return tree


@pytest.mark.parametrize("question", [QUESTION, "どのデータベースを選ぶべきですか？" * 20], ids=["en", "ja"])
def test_it_stays_text_in_every_file_and_in_the_output(world, question):
    done = Process(world, f"{question} {HOSTILE}").finish()

    assert done.returncode == 0, done.stderr
    assert not CONTROLS & set(done.stdout + done.stderr)
    [report] = world.root.glob("docs/deepthink/*.md")
    render = MarkdownIt("commonmark").enable("table").render
    assert_inert(render(done.stdout), "summary")
    for path in world.root.glob(".ai-pir-runs/*/*.md"):
        assert_inert(render(path.read_text(encoding="utf-8")), path.name)
    markdown = assert_inert(render(report.read_text(encoding="utf-8")), "report")
    html = assert_inert(report.with_suffix(".html").read_bytes(), "html")

    assert len(markdown.xpath("//h2")) == 7
    criteria, grades, *_ = markdown.xpath("//table")
    for table in (criteria, grades):
        texts = [row[1].text_content() for row in table.xpath("tbody/tr")]
        assert len(texts) == 3 and all("a | b <script>" in text and text.endswith("| c |") for text in texts)
    for tree in (markdown, html):
        assert "<script>alert(1)</script>" in tree.text_content() and "HTTP 500: a | b" in tree.text_content()


def test_it_stays_text_on_a_real_terminal(world):
    with Terminal(world, f"{QUESTION} {HOSTILE}", "--yes") as terminal:
        assert terminal.finish() == 0

    assert "<script>" in terminal.text
    assert not any(escape in terminal.raw for escape in ("\x1b]", "\x1b[2J", "\x07", "\x9b", "\u202e"))
