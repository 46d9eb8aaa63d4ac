import asyncio
import datetime
import threading
from collections.abc import Callable

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from deepthink.domain.notices import UsageError
from deepthink.reports.wording import say
from deepthink.sources.retrievers import named_retrievers, retrieve
from support.web import WebServer
from support.web_services import codes


class Shelf(BaseRetriever):
    find: Callable

    def _get_relevant_documents(self, query, *, run_manager):
        return self.find()


class AsyncShelf(Shelf):
    async def _aget_relevant_documents(self, query, *, run_manager):
        return await self.find()


def ask(retriever):
    return asyncio.run(retrieve(retriever, "tides"))


def test_documents_carry_their_source_title_and_date():
    metadata = {"source": "wiki/tides", "Title": "Tides", "Published": datetime.date(2024, 3, 5)}
    found = [Document("First\0 chunk.", metadata=metadata), Document("Bare."), Document("Second.", metadata=metadata)]
    tides, bare = ask(Shelf(find=lambda: found)).documents
    assert (tides.source, tides.title, tides.published, tides.kind) == (
        "wiki/tides",
        "Tides",
        "2024-03-05",
        "retriever",
    )
    assert [passage["text"] for passage in tides.passages] == ["First chunk.", "Second."]
    assert bare.source.startswith("Shelf:")
    assert (bare.text, bare.published) == ("Bare.", None)


def test_an_async_retriever_runs_on_the_callers_loop():
    assert ask(AsyncShelf(find=lambda: asyncio.sleep(0, [Document("Found.")]))).documents[0].text == "Found."


def refuse():
    raise PermissionError("bad key sk-secret")


@pytest.mark.parametrize(
    ("find", "code"),
    [
        (refuse, "web.retriever_failed"),
        (lambda: None, "web.retriever_failed"),
        (lambda: [Document("Arxiv exception: HTTP 503")], "web.retriever_failed"),
        (lambda: [Document(" ")], "web.retriever_nothing"),
    ],
)
def test_a_failure_is_a_problem_and_never_a_source(find, code):
    haul = ask(Shelf(find=find))
    assert (haul.documents, codes(haul)) == ([], [code])
    assert "sk-secret" not in say(haul.problems[0]["reason"], "en")


def test_a_retriever_that_hangs_meets_the_deadline(monkeypatch):
    monkeypatch.setattr("deepthink.sources.retrievers.RETRIEVE_SECONDS", 0.05)
    release = threading.Event()
    assert codes(ask(Shelf(find=release.wait))) == ["web.retriever_timeout"]
    assert codes(ask(AsyncShelf(find=asyncio.Event().wait))) == ["web.retriever_timeout"]
    release.set()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("deepthink.sources.retrievers.find_spec", lambda name: None)
    assert named_retrievers([]) == []
    with pytest.raises(UsageError, match="community"):
        named_retrievers(["arxiv"])


@pytest.fixture
def server():
    pytest.importorskip("langchain_community", reason="needs the community extra")
    with WebServer() as server:
        yield server


ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"
xmlns:arxiv="http://arxiv.org/schemas/atom"><opensearch:totalResults>1</opensearch:totalResults>
<entry><id>http://arxiv.org/abs/0000.00001v1</id><title>Tides</title><summary>Turbines last.</summary>
<updated>2024-03-05T00:00:00Z</updated><published>2024-03-05T00:00:00Z</published><author><name>A</name></author>
<link href="http://arxiv.org/abs/0000.00001v1" rel="alternate"/><arxiv:primary_category term="physics"/>
<category term="physics"/></entry></feed>"""
PUBMED = """<PubmedArticleSet><PubmedArticle><MedlineCitation><Article><ArticleTitle>Tides</ArticleTitle>
<Abstract><AbstractText>Turbines last.</AbstractText></Abstract>
<ArticleDate><Year>2024</Year><Month>03</Month><Day>05</Day></ArticleDate>
</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"""


def test_arxiv_by_name(server, monkeypatch):
    monkeypatch.setattr("arxiv.Client.query_url_format", server.add_page("/query", ATOM) + "?{}")
    [paper] = ask(*named_retrievers(["arxiv"])).documents
    assert paper.source == "http://arxiv.org/abs/0000.00001v1"
    assert (paper.title, paper.text, paper.published) == ("Tides", "Turbines last.", "2024-03-05")


def test_pubmed_by_name_and_throttled(server, capsys):
    [pubmed] = named_retrievers(["pubmed"])
    pubmed.base_url_esearch = server.add_page("/esearch", {"esearchresult": {"webenv": "w", "idlist": ["1"]}}) + "?"
    pubmed.base_url_efetch = server.add_page("/efetch", PUBMED) + "?"
    [paper] = ask(pubmed).documents
    assert paper.source == "https://pubmed.ncbi.nlm.nih.gov/1/"
    assert (paper.title, paper.text, paper.published) == ("Tides", "Turbines last.", "2024-03-05")
    server.add_page("/efetch", "", status=429)
    assert codes(ask(pubmed)) == ["web.retriever_failed"]
    assert capsys.readouterr().out == ""
