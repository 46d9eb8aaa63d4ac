import asyncio
import gzip
import itertools
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest

from deepthink.domain.settings import Settings
from deepthink.reports.wording import say
from deepthink.sources.web import Web, backlog
from deepthink.sources.web.extraction import Download, extract
from deepthink.storage.vault import Vault
from support.web import WebServer, article
from support.web_services import ask, codes

TEXT = "Tidal turbines ran for six years without a failure."
PAGE = article("Tides", [TEXT])
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R"
    b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
    b"4 0 obj<</Length 81>>stream\nBT /F 12 Tf 20 100 Td (" + TEXT.encode() + b") Tj ET\nendstream endobj\n"
    b"trailer<</Root 1 0 R>>\n%%EOF"
)


@pytest.fixture
def server():
    with WebServer() as server:
        yield server


@pytest.fixture
def fetch(server, tmp_path):
    return lambda path: ask(tmp_path, server.settings, lambda web: web.fetch(server.url + path))


def move(server, path, target):
    return server.add_page(path, "", status=302, headers={"Location": target})


def test_a_search_reads_the_best_results_in_order(server, tmp_path):
    urls = [server.add_page(f"/{number}", PAGE) for number in range(9)]
    haul = ask(tmp_path, server.settings, lambda web: web.search("tides"))
    assert [page.source for page in haul.documents] == urls[:5]
    assert all(page.retrieved and not page.snippet_only for page in haul.documents)
    assert len(server.fetched) == 5
    assert server.requests.count("/robots.txt") == 1


def test_every_way_to_one_page_makes_one_request_and_one_source(server, tmp_path):
    url = server.add_page("/page", PAGE)
    ways = [url, f"{url}#top", f"{url}?utm_source=x&fbclid=1", move(server, "/old", "/page#moved"), url]
    for _ in range(2):
        hauls = ask(tmp_path, server.settings, lambda web: asyncio.gather(*map(web.fetch, ways)))
        assert [haul.documents[0].source for haul in hauls] == [url] * 5
        assert sorted(server.fetched) == ["/old", "/page"]


def test_a_closed_web_works_again_on_another_loop_and_retries_what_failed(server, tmp_path):
    url = server.add_page("/page", "", status=503)
    web = Web(Settings(**server.settings), language="en", vault=Vault(tmp_path), keys={})

    async def visit():
        try:
            return await web.document(url), await web.fetch(url), await web.fetch(url), await web.document(url)
        finally:
            await web.aclose()

    assert codes(asyncio.run(visit())[2]) == ["web.status"]
    server.add_page("/page", PAGE)
    before, haul, _, after = asyncio.run(visit())
    assert (before, haul.documents) == (None, [after])
    assert server.fetched == ["/page", "/page"]


def test_a_cancelled_asker_leaves_the_fetch_to_the_others(server, tmp_path):
    asked, release = threading.Event(), threading.Event()
    server.routes["/page"] = lambda request: (asked.set(), release.wait(), request.reply(PAGE))

    async def use(web):
        first, second = (asyncio.create_task(web.fetch(f"{server.url}/page")) for _ in range(2))
        await asyncio.to_thread(asked.wait)
        first.cancel()
        release.set()
        return await second

    assert TEXT in ask(tmp_path, server.settings, use).documents[0].text


def test_a_host_gets_four_requests_at_once(server, tmp_path):
    together, active, peaks = threading.Barrier(4, timeout=15), [], []

    def slow(request):
        active.append(1)
        peaks.append(len(active))
        together.wait()
        active.pop()
        request.reply(PAGE)

    server.routes |= {f"/{number}": slow for number in range(12)}
    urls = [f"{server.url}/{number}" for number in range(12)]
    hauls = ask(tmp_path, server.settings, lambda web: asyncio.gather(*map(web.fetch, urls)))
    assert all(haul.documents for haul in hauls)
    assert max(peaks) == 4


@pytest.mark.parametrize(
    ("body", "reply", "code"),
    [
        ("Gone", {"status": 404}, "web.status"),
        ("", {"status": 302, "headers": {"Location": "/page"}}, "web.redirect_loop"),
        (iter([b"<html>"]), {"headers": {"Content-Length": 500_000_000}}, "web.too_large"),
        (itertools.repeat(b"a" * 65536), {}, "web.too_large"),
        (iter([b"<html>"]), {"headers": {"Content-Length": 5000}}, "web.broken_reply"),
        (b"not gzip", {"headers": {"Content-Encoding": "gzip"}}, "web.broken_reply"),
        (b"\x89PNG", {"content_type": "image/png"}, "web.not_text"),
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>", {}, "web.bot_check"),
        ('<title>App</title><div id="root"></div><script>start()</script>', {}, "web.no_text"),
    ],
)
def test_an_unreadable_page_is_listed_and_stands_as_its_labelled_snippet(server, tmp_path, body, reply, code):
    url = server.add_page("/page", body, title="Tides", snippet="Turbines ran well.", **reply)
    haul = ask(tmp_path, server.settings, lambda web: web.search("tides"))
    assert [(problem["source"], problem["reason"]["code"]) for problem in haul.problems] == [(url, code)]
    assert say(haul.problems[0]["reason"], "ja") != say(haul.problems[0]["reason"], "en")
    [passage] = haul.documents[0].passages
    assert (passage["source"], passage["text"], passage["snippet_only"]) == (url, "Turbines ran well.", True)


@pytest.mark.parametrize("deadline", ["client.REQUEST_SECONDS", "pages.PAGE_SECONDS"])
def test_a_page_that_drips_meets_the_deadline(server, fetch, monkeypatch, deadline):
    monkeypatch.setattr(f"deepthink.sources.web.{deadline}", 0.3)
    server.add_page("/page", (b"a" for _ in iter(lambda: server.closing.wait(0.02), True)))
    assert codes(fetch("/page")) == ["web.timeout"]


def test_a_page_that_unpacks_to_gigabytes_is_dropped_early(server, fetch):
    packed = {"headers": {"Content-Encoding": "gzip"}}
    server.add_page("/small", gzip.compress(PAGE.encode()), **packed)
    server.add_page("/huge", gzip.compress(b"a" * 20_000_000) * 100, **packed)
    assert TEXT in fetch("/small").documents[0].text
    tracemalloc.start()
    haul = fetch("/huge")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert codes(haul) == ["web.too_large"]
    assert peak < 15_000_000


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (PDF, "application/pdf"),
        (PDF, "application/octet-stream"),
        (PDF, "text/html"),
        (TEXT, "text/plain"),
        (PAGE, None),
        (PAGE.replace("six", "si\0x"), "text/html; charset=nonsense"),
    ],
)
def test_other_types_and_wrong_labels_are_read(server, fetch, body, content_type):
    server.add_page("/file", body, content_type=content_type)
    [document] = fetch("/file").documents
    assert TEXT in document.text
    assert "<" not in document.text


@pytest.mark.parametrize("content_type", ["text/html", "text/plain"])
def test_the_charset_in_the_header_is_used(server, fetch, content_type):
    server.add_page("/page", "Цена проекта".encode("koi8-r"), content_type=f"{content_type}; charset=koi8-r")
    assert fetch("/page").documents[0].text == "Цена проекта"


@pytest.mark.parametrize(
    ("robots", "status", "problems"),
    [
        ("User-agent: *\nDisallow: /docs/", 200, ["web.robots"]),
        ("\ufeffUser-agent: *\nDisallow: /*.html$", 200, ["web.robots"]),
        ("User-agent: DeepThink\nDisallow: /\n\nUser-agent: *\nAllow: /", 200, ["web.robots"]),
        ("User-agent: *\nDisallow: /\nAllow: /docs/\nAllow: /old", 200, []),
        ("User-agent: other\nDisallow: /", 200, []),
        ("", 403, []),
        ("", 503, ["web.robots_failed"]),
    ],
)
def test_robots_txt_is_respected_after_a_redirect_too(server, fetch, robots, status, problems):
    server.add_page("/docs/page.html", PAGE)
    move(server, "/old", "/docs/page.html")
    server.routes["/robots.txt"] = lambda request: request.reply(robots, status, "text/plain")
    assert codes(fetch("/old")) == problems
    assert ("/docs/page.html" in server.fetched) == (not problems)


@pytest.mark.parametrize("can_start", [True, False])
def test_a_backlog_of_pages_reads_the_same_in_another_process(monkeypatch, tmp_path, can_start):
    downloads = [
        Download(f"http://example.test/{number}", "text/html", None, article("Tides", [f"{TEXT} {number}"]).encode())
        for number in range(3 * backlog.SMALLEST_BATCH)
    ]
    downloads[-1] = downloads[-1]._replace(body=b"<html><title>Just a moment</title><p>Wait.</p>")
    (Path.cwd() / "pickle.py").write_text("raise SystemExit(1)")
    if not can_start:
        monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    all_queued, read_here = threading.Event(), []
    monkeypatch.setattr(backlog, "extract", lambda each: (all_queued.wait(), read_here.append(each), extract(each))[2])

    async def read_all():
        asyncio.get_running_loop().call_soon(asyncio.get_running_loop().call_soon, all_queued.set)
        return await asyncio.gather(*map(backlog.extracted, downloads))

    *pages, junk = asyncio.run(read_all())

    assert [page.passages[-1]["text"].split()[-1] for page in pages] == list(map(str, range(len(pages))))
    assert junk.reason["code"] == "web.bot_check"
    assert (len(read_here) < len(downloads)) == can_start
