import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.sources.web import urls_in
from deepthink.sources.web.addresses import Forbidden, canonical, parse
from deepthink.sources.web.guard import is_public
from support.web import WebServer, article
from support.web_services import ask, codes

PAGE = article("Tides", ["Tidal turbines ran for six years without a failure."])
LOOPBACK = ["127.0.0.1"]


@pytest.fixture
def server():
    with WebServer() as server:
        server.add_page("/page", PAGE)
        yield server


@pytest.fixture
def inside():
    """A server that no test may reach."""
    with WebServer() as inside:
        inside.add_page("/page", PAGE)
        yield inside
        assert inside.requests == []


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::", "::1"),
        *("fe80::1", "fc00::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_private_ranges_are_not_public(address):
    assert not is_public(address)


def test_public_ranges_are():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]", "wiki.example"]
)
@pytest.mark.parametrize("way", ["result", "redirect", "robots"])
def test_a_private_address_is_not_requested_and_its_snippet_is_no_source(server, inside, tmp_path, host, way):
    url = f"http://{host}:{inside.port}/page"
    if way == "robots":
        server.routes["/robots.txt"] = lambda request: request.reply("", 302, headers={"Location": url})
    elif way == "redirect":
        url = server.add_page("/old", "", status=302, headers={"Location": url})
    server.results = lambda query: [{"url": url, "title": "Inside", "content": "Secret."}, "/page"]
    haul = ask(tmp_path, server.settings, lambda web: web.search("tides"), hosts={"wiki.example": LOOPBACK})
    assert [page.source for page in haul.documents] == [f"{server.url}/page"]
    assert codes(haul) == ["web.private_address"]


def test_a_file_address_is_not_read_and_takes_no_place_among_the_results(server, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("Secret.")
    moved = server.add_page("/old", "", status=302, headers={"Location": secret.as_uri()}, snippet="Secret.")
    pages = [server.add_page(f"/{number}", PAGE) for number in range(6)]
    server.results = lambda query: [secret.as_uri(), moved, *pages]
    haul = ask(tmp_path, server.settings, lambda web: web.search("tides"))
    assert [page.source for page in haul.documents] == pages[:5]
    assert codes(haul) == ["web.not_http"] * 2


def test_the_connection_goes_to_the_address_that_was_checked(server, tmp_path):
    answers = iter([LOOPBACK])
    url = f"http://wiki.example:{server.port}/page"
    hosts = {"wiki.example": lambda: next(answers)}
    assert ask(tmp_path, {"allow_hosts": ["WIKI.example"]}, lambda web: web.fetch(url), hosts=hosts).documents


@pytest.mark.parametrize(
    ("lists", "read"),
    [
        ({"deny_domains": ["B.example"]}, False),
        ({"deny_domains": ["https://www.b.example/"]}, False),
        ({"deny_domains": ["ww.b.example"]}, True),
        ({"allow_domains": ["a.example"]}, False),
        ({"allow_domains": ["a.example", "*.b.example"]}, True),
        ({"allow_domains": ["example"], "deny_domains": ["b.example"]}, False),
    ],
)
def test_domain_lists_cover_subdomains_and_redirects(server, tmp_path, lists, read):
    hosts = {"a.example": LOOPBACK, "www.b.example": LOOPBACK}
    server.add_page("/old", "", status=301, headers={"Location": f"http://www.b.example:{server.port}/page"})
    url = f"http://a.example:{server.port}/old"
    haul = ask(tmp_path, lists | {"allow_hosts": list(hosts)}, lambda web: web.fetch(url), hosts=hosts)
    assert codes(haul) == ([] if read else ["web.domain_excluded"])
    assert ("/page" in server.fetched) == read


@pytest.mark.parametrize(
    ("host", "problems"),
    [("outside.example", []), ("wiki.example", ["web.private_address"]), ("wiki.internal", ["web.private_address"])],
)
def test_a_proxy_is_used_and_private_hosts_stay_closed_behind_it(server, tmp_path, monkeypatch, host, problems):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    haul = ask(tmp_path, {}, lambda web: web.fetch(f"http://{host}/page"), hosts={"wiki.example": LOOPBACK})
    assert codes(haul) == problems
    assert server.requests == ([] if problems else [f"http://{host}/robots.txt", f"http://{host}/page"])


def test_no_proxy_is_honoured(server, inside, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", inside.url)
    monkeypatch.setenv("NO_PROXY", ".example")
    url, hosts = f"http://wiki.example:{server.port}/page", {"wiki.example": LOOPBACK}
    assert ask(tmp_path, {"allow_hosts": list(hosts)}, lambda web: web.fetch(url), hosts=hosts).documents


def test_a_proxy_that_cannot_be_used_is_not_bypassed(inside, tmp_path, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{inside.port}")
    url, hosts = f"http://wiki.example:{inside.port}/page", {"wiki.example": LOOPBACK}
    haul = ask(tmp_path, {"allow_hosts": list(hosts)}, lambda web: web.fetch(url), hosts=hosts)
    assert codes(haul) == ["web.proxy_unsupported"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See https://a.example/x. Or https://a.example/x?", ["https://a.example/x"]),
        ("(as in https://a.example/Go_(game)), yes", ["https://a.example/Go_(game)"]),
        ("[one](https://a.example/1) <https://a.example/2>", ["https://a.example/1", "https://a.example/2"]),
        ("[https://a.example/1](https://a.example/1)", ["https://a.example/1"]),
        ("https://a.example/1,https://a.example/2", ["https://a.example/1", "https://a.example/2"]),
        ("https://a.example/?q=1&to=https://b.example/", ["https://a.example/?q=1&to=https://b.example/"]),
        ("https://a.example/xとhttps://b.example/を比べて", ["https://a.example/x", "https://b.example/"]),
        ("資料（https://a.example/x）とhttps://b.example。", ["https://a.example/x", "https://b.example"]),
        ("https://a.example/wiki/第2次世界大戦 を見て", ["https://a.example/wiki/第2次世界大戦"]),
        ("https://a.example/wiki/潮力発電を読んで", ["https://a.example/wiki/潮力発電"]),
        ("Is https:// safer than http://?", []),
    ],
)
def test_addresses_are_found_in_prose(text, found):
    assert urls_in(text) == found


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text("ab1./:@?&=#%[]()\\ 。を潮\0\ud800-") | st.text())
def test_any_address_is_refused_or_has_one_stable_form(rest):
    text = f"http://{rest}"
    assert all(address in text for address in urls_in(text))
    try:
        url = canonical(parse(text))
    except Forbidden:
        return
    assert str(canonical(parse(str(url)))) == str(url)
