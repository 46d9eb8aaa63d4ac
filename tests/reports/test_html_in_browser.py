"""The HTML report in headless Chromium."""

import shutil

import pypdfium2
import pytest

from deepthink.reports.html import html_report
from support.states import CODE, PLACES, finished_state


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name resolves, so a report that did ask for something would reach nobody.
        yield playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def open_report(browser, tmp_path):
    """Afterwards it checks that the page asked for nothing but itself, and tried nothing that its policy refused."""
    file, page, events = tmp_path / "report.html", browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def show(state):
        file.write_text(html_report(state, PLACES), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert events == [file.as_uri()]


def test_a_citation_opens_its_passage_by_mouse_and_keyboard(open_report):
    page = open_report(finished_state())
    citation, passage = page.locator("#P1").get_by_role("button", name="E3"), page.locator("#E3")
    assert not passage.is_visible()
    citation.click()
    assert passage.locator("pre").inner_text() == CODE
    assert "app/queue.py" in passage.inner_text() and "lines 40-44" in passage.inner_text()
    passage.get_by_role("button", name="Close").click()
    assert not passage.is_visible()

    citation.press("Enter")
    assert passage.is_visible()
    page.keyboard.press("Escape")
    assert not passage.is_visible()
    assert page.evaluate("document.activeElement.textContent") == "E3"


def test_a_criterion_leads_to_its_paragraphs_and_deliberations_unfold(open_report):
    page = open_report(finished_state())
    page.locator("#C2").get_by_role("link", name="P6").click()
    assert "A dead worker loses nothing" in page.locator(":target").inner_text()
    targets = page.eval_on_selector_all(
        "a[href^='#']", "links => links.map(a => document.querySelectorAll(a.hash).length)"
    )
    assert set(targets) == {1}

    thought = page.locator(".deliberations details").first
    assert "Strongest objection" not in thought.inner_text()
    thought.locator("summary").press("Enter")
    assert "Strongest objection" in thought.inner_text()


def test_hostile_text_stays_text(open_report):
    hostile = '</pre></title>"><script>alert(1)</script><img src=//a.invalid/i> ![i](//a.invalid/j) [a](javascript:x)'
    state = finished_state()
    state["run"]["question"] = state["rubric"]["criteria"][0]["text"] = hostile
    state["positions"][-1]["paragraphs"][0]["text"] = f"{hostile} [E3]"
    state["passages"]["E3"].update(text=f"\n{hostile}", title=hostile, source="javascript:alert(2)")
    page = open_report(state)
    assert all(hostile in page.locator(part).inner_text() for part in ("h1", "#P1", "#C1"))
    assert page.locator("#E3 pre").text_content() == f"\n{hostile}"
    assert page.locator("script, img, a[href^=javascript]").count() == 0


@pytest.mark.parametrize("language", ["en", "ja"])
def test_it_fits_a_phone_in_dark_mode_with_verdict_and_conclusion_first(open_report, language):
    state = finished_state(language, ["mpuu"] * 4)
    state["passages"]["E4"]["source"] += "x" * 300
    page = open_report(state)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".outcome").bounding_box()["y"] < page.locator("#P1").bounding_box()["y"] < 600
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 23, 27)"


def test_the_pdf_holds_what_the_screen_folds_away(open_report):
    state = finished_state()
    facts = state["brief"][0]["facts"]
    facts += [{**facts[0], "text": f"Fact number {number}."} for number in range(20)]
    text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(open_report(state).pdf()))
    assert all(each in text for each in ("Fact number 19.", "The busiest second of the year", "171,000"))
