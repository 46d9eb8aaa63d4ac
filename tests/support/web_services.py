"""Handlers that make a WebServer answer as the other search services do, and a Web to try them with."""

import asyncio
import json
import socket
from html import escape
from urllib.parse import quote

from deepthink.domain.settings import Settings
from deepthink.sources.web import Web
from deepthink.storage.vault import Vault

TAVILY_KEY = "tvly-loopback"


def tavily(server):
    def handle(request):
        if request.headers["Authorization"] != f"Bearer {TAVILY_KEY}":
            return request.reply({"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401)
        asked = json.loads(request.body)
        if request.command != "POST" or not 0 < len(asked["query"]) <= 400 or not 0 <= asked["max_results"] <= 20:
            return request.reply({"detail": {"error": "Bad request."}}, 400)
        rows = [row | {"score": 0.9, "raw_content": None} for row in server.rows(asked["query"])]
        return request.reply({"query": asked["query"], "images": [], "results": rows, "response_time": 0.1})

    return handle


def duckduckgo(server):
    def handle(request):
        results = "".join(
            f'<div class="result__body"><h2>{escape(row["title"])}</h2>'
            f'<a href="//duckduckgo.com/l/?uddg={quote(row["url"], safe="")}&amp;rut=1">'
            f"{escape(row['content'])}</a></div>"
            for row in server.rows(request.params["q"])
        )
        request.reply(f"<html><body>{results}</body></html>")

    return handle


def ask(folder, settings, use, *, language="en", keys=None, hosts=None):
    """What `use(web)` returns. Only the names in `hosts` resolve."""

    async def resolver(host):
        if host not in (hosts or {}):
            raise socket.gaierror(host)
        return hosts[host]() if callable(hosts[host]) else hosts[host]

    async def run():
        web = Web(Settings(**settings), language=language, vault=Vault(folder), keys=keys or {}, resolver=resolver)
        try:
            return await use(web)
        finally:
            await web.aclose()

    return asyncio.run(run())


def codes(haul):
    return [problem["reason"]["code"] for problem in haul.problems]
