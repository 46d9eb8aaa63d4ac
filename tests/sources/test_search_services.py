import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from deepthink.domain.notices import UsageError
from deepthink.domain.settings import Settings
from deepthink.reports.wording import say
from deepthink.sources.pace import Pace
from deepthink.sources.web import check_search
from support.web import WebServer, article
from support.web_services import TAVILY_KEY, ask, codes, duckduckgo, tavily

BACK_ENDS = ["searxng", "tavily", "ddgs"]
TEXT = "Tidal turbines ran for six years without a failure."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("deepthink.sources.web.search.RETRY_WAITS", (0, 0))
    monkeypatch.setattr("deepthink.sources.web.duckduckgo.GAP_SECONDS", 0)
    with WebServer() as server:
        server.add_page("/tides", article("Tides", [TEXT]), snippet="Turbines.")
        yield server


def speak(server, name):
    server.routes["/search"] = {"searxng": server.searxng, "tavily": tavily(server), "ddgs": duckduckgo(server)}[name]
    return server.settings | {"search": name, "search_url": f"{server.url}/search", "tavily_api_key": TAVILY_KEY}


def search(folder, settings, query="tidal power", **options):
    haul = ask(folder, settings, lambda web: web.search(query), **options)
    for problem in haul.problems:
        assert TAVILY_KEY not in say(problem["reason"], "en") + say(problem["reason"], "ja")
    return haul


def sent(server):
    return [parse_qs(urlsplit(path).query) for path in server.requests if path.startswith("/search")]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_results_become_pages_and_a_resumed_run_asks_for_neither_again(server, tmp_path, name):
    first, again = (search(tmp_path, speak(server, name), "潮力 C++ & cost=?") for _ in range(2))
    [page] = first.documents
    assert (page.source, page.title, page.kind) == (f"{server.url}/tides", "Tides", "web")
    assert TEXT in page.text
    assert again == first
    assert (server.queries, server.fetched) == (["潮力 C++ & cost=?"], ["/tides"])


@pytest.mark.parametrize(
    ("name", "code"), [("searxng", "web.no_results"), ("tavily", "web.no_results"), ("ddgs", "web.ddgs_nothing")]
)
def test_an_empty_search_is_listed_and_not_remembered(server, tmp_path, name, code):
    server.results = lambda query: []
    assert codes(search(tmp_path, speak(server, name))) == [code]
    server.results = lambda query: ["/tides"]
    assert search(tmp_path, speak(server, name)).documents


@pytest.mark.parametrize("name", BACK_ENDS)
@pytest.mark.parametrize("fault", [429, 500, "hang"])
def test_a_passing_fault_is_retried(server, tmp_path, monkeypatch, name, fault):
    if fault == "hang":
        monkeypatch.setattr("deepthink.sources.web.client.REQUEST_SECONDS", 1.5)
        monkeypatch.setattr("deepthink.sources.web.duckduckgo.SEARCH_SECONDS", 1.5)
    settings = speak(server, name)
    working = server.routes["/search"]

    def fail_once(request):
        server.routes["/search"] = working
        server.closing.wait() if fault == "hang" else request.reply("", fault)

    server.routes["/search"] = fail_once
    haul = search(tmp_path, settings)
    assert (len(haul.documents), haul.problems) == (1, [])


@pytest.mark.parametrize(
    ("name", "reply", "code", "tries"),
    [
        ("searxng", ("Forbidden", 403), "web.searxng_json_off", 1),
        ("searxng", ("Too Many Requests", 429), "web.search_throttled", 3),
        ("searxng", ("", 429, "text/plain", {"Retry-After": "3600"}), "web.search_throttled", 1),
        ("searxng", ({"error": "search error"}, 500), "web.search_status", 3),
        ("searxng", ("<html>A login page</html>",), "web.search_unreadable", 1),
        ("searxng", ({"results": [None, {"url": 3}]},), "web.no_results", 1),
        ("searxng", ({"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]},), "web.searxng_engines_down", 3),
        ("tavily", ({"detail": {"error": "Bad request."}}, 400), "web.search_status", 1),
        ("tavily", ({"detail": {"error": f"Invalid key {TAVILY_KEY}"}}, 401), "web.tavily_key", 1),
        ("tavily", ({"detail": {"error": "Slow down."}}, 429), "web.search_throttled", 3),
        ("tavily", ({"detail": {"error": "Plan limit."}}, 432), "web.tavily_quota", 1),
        ("tavily", ({"detail": {"error": "Pay-as-you-go limit."}}, 433), "web.tavily_quota", 1),
        ("ddgs", ("", 202), "web.ddgs_nothing", 3),
        ("ddgs", ("", 500), "web.ddgs_nothing", 3),
    ],
)
def test_a_lasting_fault_is_named_after_bounded_tries(server, tmp_path, name, reply, code, tries):
    settings = speak(server, name)
    server.routes["/search"] = lambda request: request.reply(*reply)
    assert codes(search(tmp_path, settings)) == [code]
    assert len(sent(server)) == tries


@pytest.mark.parametrize("name", BACK_ENDS)
def test_a_service_that_never_answers_meets_the_deadline(server, tmp_path, monkeypatch, name):
    monkeypatch.setattr("deepthink.sources.web.client.REQUEST_SECONDS", 0.05)
    monkeypatch.setattr("deepthink.sources.web.duckduckgo.SEARCH_SECONDS", 0.05)
    settings = speak(server, name)
    server.routes["/search"] = lambda request: server.closing.wait()
    assert codes(search(tmp_path, settings)) == ["web.timeout"]


def test_a_hung_ddgs_engine_does_not_keep_the_process_alive(server, tmp_path):
    script = f"""
import pathlib, threading
from ddgs.engines import ENGINES
from deepthink.sources.web import duckduckgo, search
from support.web_services import ask, codes
ENGINES["text"]["duckduckgo"].search = lambda *args, **options: threading.Event().wait()
duckduckgo.SEARCH_SECONDS, search.RETRY_WAITS = 0.05, ()
print(codes(ask(pathlib.Path({str(tmp_path)!r}), {speak(server, "ddgs")!r}, lambda web: web.search("tides"))))
"""
    tests = Path(__file__).parents[1]
    done = subprocess.run([sys.executable, "-c", script], cwd=tests, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("['web.timeout']\n", "")


def test_ddgs_turns_to_another_engine_when_duckduckgo_throttles(server, tmp_path, monkeypatch):
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    addresses = {"duckduckgo": f"{server.url}/throttled", "mojeek": f"{server.url}/search"}
    engines = {name: type(name, (engine,), {"search_url": url}) for name, url in addresses.items()}
    monkeypatch.setitem(ENGINES, "text", engines)
    server.routes["/throttled"] = lambda request: request.reply("", 202)
    assert search(tmp_path, speak(server, "ddgs") | {"search_url": None}).documents
    assert server.fetched == ["/throttled", "/tides"]


def test_turns_are_spaced_out(monkeypatch):
    monkeypatch.setattr("deepthink.sources.pace.time", type("Clock", (), {"monotonic": lambda: 100.0}))
    pace = Pace()
    assert [pace.book(1.5) for _ in range(3)] == [0, 1.5, 3]


@pytest.mark.parametrize(
    ("language", "query", "region", "code"),
    [
        ("en", "tides", "us-en", "en"),
        ("ja", "潮力 費用", "jp-jp", "ja"),
        ("ja", "tidal power", "us-en", "en"),
        ("en", "潮力の費用", "jp-jp", "ja"),
        ("de-AT", "Gezeiten", "de-de", "de"),
    ],
)
def test_the_region_fits_the_query(server, tmp_path, language, query, region, code):
    for name in ("ddgs", "searxng"):
        search(tmp_path / name, speak(server, name), query, language=language)
    assert (sent(server)[0]["l"], sent(server)[1]["language"]) == ([region], [code])


def test_a_query_cannot_redirect_the_search(server, tmp_path):
    search(tmp_path, server.settings, "!!g css !important\0")
    assert server.queries == ["g css important"]


def test_allowed_domains_narrow_the_search_itself(server, tmp_path):
    only = {"allow_domains": ["a.example", "b.example"]}
    assert codes(search(tmp_path / "1", server.settings | only)) == ["web.all_excluded"]
    assert server.queries == ["tidal power site:a.example OR site:b.example"]
    settings, bodies = speak(server, "tavily") | only | {"tavily_api_key": None}, []
    server.routes["/search"] = lambda request: (bodies.append(json.loads(request.body)), tavily(server)(request))
    assert codes(search(tmp_path, settings, "x" * 900, keys={"TAVILY_API_KEY": TAVILY_KEY})) == ["web.all_excluded"]
    assert bodies[0]["include_domains"] == only["allow_domains"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"search": "searxng"}, "--search-url"),
        ({"search": "tavily"}, "TAVILY_API_KEY"),
        ({"search_url": "http://host:port"}, "search_url"),
        ({"deny_domains": ["a.example b.example"]}, "one name"),
    ],
)
def test_settings_that_cannot_work_are_refused_unless_the_web_is_off(tmp_path, settings, named):
    with pytest.raises(UsageError, match=named):
        check_search(Settings(**settings), {})
    check_search(Settings(**settings, no_web=True), {})
