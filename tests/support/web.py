"""A loopback server that speaks SearXNG's JSON and serves pages."""

import json
import re
import sys
import threading
from html import escape, unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


def article(title, paragraphs, links=()):
    """A page with a menu and a footer around its text. A link is an address, or (address, text)."""
    pairs = [(link, link) if isinstance(link, str) else link for link in links]
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs) + "".join(
        f'<p>There is more on this subject in <a href="{escape(url)}">{escape(text)}</a>, for those who want it.</p>'
        for url, text in pairs
    )
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{escape(title)}</title></head><body>'
        '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<main><article><h1>{escape(title)}</h1>{body}</article></main>"
        "<footer>All rights reserved.</footer></body></html>"
    )


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        target = urlsplit(self.path)
        self.route = unquote(target.path)
        self.params = dict(parse_qsl(target.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.answer(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, body=b"", status=200, content_type="text/html; charset=utf-8", headers=None):
        """`body` is text, bytes, a dict to send as JSON, or an iterator of bytes to send piece by piece."""
        if isinstance(body, dict):
            body, content_type = json.dumps(body), "application/json"
        if isinstance(body, str):
            body = body.encode()
        whole = isinstance(body, bytes)
        self.send_response(status)
        framing = {"Content-Length": len(body)} if whole else {"Connection": "close"}
        for name, value in {"Content-Type": content_type, **framing, **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in [body] if whole else body:
            self.wfile.write(piece)

    def log_message(self, *args):
        pass


class WebServer(ThreadingHTTPServer):
    """`results` maps a query to page paths, full addresses or SearXNG rows. `routes` maps a path to a handler."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"search": "searxng", "search_url": self.url, "allow_hosts": [f"127.0.0.1:{self.port}"]}
        self.pages = {}
        self.routes = {"/search": self.searxng}
        self.results = lambda query: list(self.pages)
        self.queries = []
        self.fetched = []  # paths, without robots.txt and searches
        self.requests = []
        self.closing = threading.Event()  # a handler that hangs waits on this

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients hang up on purpose
            super().handle_error(request, client_address)

    def add_page(self, path, body, *, title=None, snippet="", **reply):
        """Serves `body` and lists it in results. `reply` takes status, content_type and headers."""
        path = "/" + path.lstrip("/")
        stated = re.search("<title>(.*?)</title>", body) if isinstance(body, str) else None
        self.pages[path] = {"title": title or (unescape(stated[1]) if stated else path), "content": snippet}
        self.routes[path] = lambda request: request.reply(body, **reply)
        return self.url + path

    def answer(self, request):
        self.requests.append(request.path)
        if request.route not in ("/search", "/robots.txt"):
            self.fetched.append(request.route)
        self.routes.get(request.route, lambda request: request.reply("Not found", 404))(request)

    def rows(self, query):
        self.queries.append(query)
        return [result if isinstance(result, dict) else self._row(result) for result in self.results(query)]

    def _row(self, result):
        path = result.removeprefix(self.url)
        url = self.url + path if path.startswith("/") else path
        return {"url": url, "title": path, "content": "", **self.pages.get(path, {})}

    def searxng(self, request):
        if request.params.get("format") != "json":
            return request.reply("<html><body>SearXNG</body></html>")
        if not (query := request.params.get("q")):
            return request.reply({"error": "No query"}, 400)
        rows = [{"engine": "loopback", "category": "general", "publishedDate": None} | row for row in self.rows(query)]
        empty = {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")}
        return request.reply({"query": query, "number_of_results": 0, "results": rows, **empty})
