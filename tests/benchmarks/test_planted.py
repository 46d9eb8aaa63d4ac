import json

import httpx

from benchmarks import planted
from benchmarks.pages import Page, Paragraph, search
from support.web import WebServer

FILLER = [Page(f"Part {number}", [Paragraph("Notes", "Plain filler words here. " * 25)] * 30) for number in range(40)]


def test_half_of_the_facts_share_no_keyword_with_the_first_queries():
    facts = {fact["text"]: Page("", [Paragraph("", f"{fact['text']} {'filler ' * 30}")]) for fact in planted.FACTS}
    words = f"{planted.PLANTED['question']} {planted.PLANTED['first_queries']}".split()
    query = " ".join(word for word in words if word not in ("the", "to", "from", "and", "about"))
    matched = {text for text, snippet in search(facts, query) if "…" in snippet}
    assert matched == {fact["text"] for fact in planted.FACTS if fact["keywords"]}
    assert (len(facts), len(matched)) == (20, 10)


def test_a_search_finds_every_fact_but_the_three_behind_a_link():
    with WebServer() as web, httpx.Client(base_url=web.url) as client:
        planted.plant(web, FILLER)
        found = []
        for fact in planted.FACTS:
            results = client.get("/search", params={"q": fact["text"], "format": "json"}).json()["results"]
            assert len(results) == 5
            found.append(any(fact["text"] in client.get(result["url"]).text for result in results))
        pages = {path: client.get(path).text for path in web.pages}
    assert found == [True] * 17 + [False] * 3
    for fact in planted.FACTS[17:]:
        [path] = (path for path, page in pages.items() if fact["text"] in page)
        assert sum(f'href="{path}"' in page for page in pages.values()) == 1


def test_only_whole_sentences_score(tmp_path):
    first, second, *_, last = (fact["text"] for fact in planted.FACTS)
    passages = {"E1": {"text": f"Before. {first}\n\n{second[:-20]}"}, "E2": {"text": last}}
    (tmp_path / "passages.json").write_text(json.dumps(passages))
    assert planted.score(tmp_path) == {
        "all": "2 of 20",
        "with keywords": "1 of 10",
        "without keywords": "1 of 10",
        "behind a link": "1 of 3",
        "missed": list(range(2, 20)),
    }
