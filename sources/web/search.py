"""A query to the chosen back end, with bounded retries."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from yarl import URL

from ...domain.notices import UsageError, notice
from ...domain.settings import Settings
from ..document import Unreadable
from .addresses import Forbidden, parse
from .duckduckgo import search_duckduckgo
from .guard import host_and_port
from .hits import Hit, Transient, hits_from

if TYPE_CHECKING:
    from .client import Client, Reply

TAVILY_URL = "https://api.tavily.com"
TAVILY_QUERY_LENGTH = 400
RETRY_WAITS = (1.0, 3.0)
LONGEST_WAIT = 20.0

_BANG = re.compile(r"(?<!\S)!+|^\\+")  # these would send the query on to some other site
_KANA = re.compile("[\u3040-\u30ff]")
_NON_LATIN = {"ar", "bg", "el", "fa", "he", "hi", "ja", "ko", "ru", "th", "uk", "zh"}


def check_search(settings: Settings, keys: Mapping[str, str]) -> None:
    """Refuses web settings that cannot work, before anything is paid for."""
    if settings.no_web:
        return
    if settings.search == "searxng" and not settings.search_url:
        raise UsageError("SearXNG needs its address: give --search-url or set DEEPTHINK_SEARCH_URL.")
    if settings.search == "tavily" and not _tavily_key(settings, keys):
        raise UsageError("Tavily needs a key: set TAVILY_API_KEY, or choose another back end with --search.")
    if settings.search_url:
        try:
            parse(settings.search_url)
        except Forbidden:
            raise UsageError("Setting search_url: not a valid address; check its host and port.") from None
    for entry in (*settings.allow_domains, *settings.deny_domains, *settings.allow_hosts):
        host_and_port(entry)


class Searcher:
    def __init__(self, settings: Settings, language: str, keys: Mapping[str, str], domains: list[str]) -> None:
        self._settings = settings
        self._language = re.split("[-_]", language.lower())[0]
        self._key = _tavily_key(settings, keys)
        self._domains = domains

    async def hits(self, client: "Client", query: str) -> list[Hit]:
        """At least one hit, or `Unreadable`."""
        for attempt, wait in enumerate(RETRY_WAITS):
            try:
                return await self._ask(client, query, attempt)
            except Transient as failure:
                if failure.wait > LONGEST_WAIT:
                    raise
                await asyncio.sleep(max(wait, failure.wait))
        return await self._ask(client, query, len(RETRY_WAITS))

    async def _ask(self, client: "Client", query: str, attempt: int) -> list[Hit]:
        if self._settings.search == "tavily":
            return await self._tavily(client, query)
        language = self._language_of(query)
        sites = " OR ".join(f"site:{domain}" for domain in self._domains)
        query = f"{_BANG.sub('', query)} {sites}".strip()
        if self._settings.search == "searxng":
            return await self._searxng(client, query, language)
        return await search_duckduckgo(client, query, language, attempt, self._settings.search_url)

    def _language_of(self, query: str) -> str:
        """Explorers also query in the sources' language, which need not be the run's."""
        if _KANA.search(query):
            return "ja"
        return "en" if self._language in _NON_LATIN and query.isascii() else self._language

    async def _searxng(self, client: "Client", query: str, language: str) -> list[Hit]:
        params = {"q": query, "format": "json", "language": language}
        reply = await _request(client, "GET", _endpoint(self._settings.search_url or ""), params=params)
        if reply.status == 403:
            raise Unreadable(notice("web.searxng_json_off"))
        answer = _answer(reply, "SearXNG")
        if hits := hits_from(answer["results"], url="url", snippet="content", published="publishedDate"):
            return hits
        if answer.get("unresponsive_engines"):
            raise Transient(notice("web.searxng_engines_down"))
        raise Unreadable(notice("web.no_results"))

    async def _tavily(self, client: "Client", query: str) -> list[Hit]:
        body = {"query": query[:TAVILY_QUERY_LENGTH], "max_results": 10, "include_domains": self._domains}
        url = _endpoint(self._settings.search_url or TAVILY_URL)
        reply = await _request(client, "POST", url, json=body, headers={"Authorization": f"Bearer {self._key}"})
        if reply.status == 401:
            raise Unreadable(notice("web.tavily_key"))
        if reply.status in (432, 433):
            raise Unreadable(notice("web.tavily_quota"))
        if hits := hits_from(
            _answer(reply, "Tavily")["results"], url="url", snippet="content", published="published_date"
        ):
            return hits
        raise Unreadable(notice("web.no_results"))


def _tavily_key(settings: Settings, keys: Mapping[str, str]) -> str:
    key = settings.tavily_api_key
    return (key.get_secret_value() if key else keys.get("TAVILY_API_KEY", "")).strip()


def _endpoint(address: str) -> URL:
    url = URL(address)
    return url.with_path(f"{url.path.rstrip('/').removesuffix('/search')}/search", keep_query=True)


async def _request(client: "Client", method: str, url: URL, *, params: Any = None, **options: Any) -> "Reply":
    try:
        return await client.trusted(method, url.update_query(params or {}), **options)
    except Unreadable as failure:
        raise Transient(failure.reason) from None


def _answer(reply: "Reply", service: str) -> dict[str, Any]:
    asked = reply.headers.get("Retry-After", "")
    wait = float(asked) if asked.isdecimal() else 0
    if reply.status == 429:
        raise Transient(notice("web.search_throttled", service=service), wait)
    if reply.status != 200:
        reason = notice("web.search_status", service=service, status=reply.status)
        raise Transient(reason, wait) if reply.status >= 500 else Unreadable(reason)
    try:
        answer = json.loads(reply.body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict) or not isinstance(answer.get("results"), list):
        raise Unreadable(notice("web.search_unreadable", service=service))
    return answer
