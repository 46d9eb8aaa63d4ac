"""The docs say what the code does."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]
EXAMPLES = {
    f"{page}-{number}": code
    for page in ("README.md", "docs/python.md")
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), 1)
}


@pytest.mark.parametrize("code", EXAMPLES.values(), ids=EXAMPLES)
def test_the_python_examples_run(world, monkeypatch, code):
    for name, value in world.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OPENAI_BASE_URL", world.model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "any")
    monkeypatch.chdir(world.root)

    exec(code, {"__name__": "example"})

    assert world.requests("gate")
    assert list(world.root.glob("docs/deepthink/*.md"))


def test_the_generated_parts_are_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))

    for page in generator["PAGES"]:
        text = page.read_text(encoding="utf-8")
        assert "<!-- generated" in text
        assert generator["regenerated"](text) == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"(`{3,}).*?\1|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []
