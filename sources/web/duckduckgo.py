"""Search with no key, through the engines of ddgs."""

import asyncio
from typing import TYPE_CHECKING, Any

from yarl import URL

from ...domain.notices import notice
from ..detached import detached
from ..pace import Pace
from .hits import Hit, Transient, hits_from

if TYPE_CHECKING:
    from .client import Client

ENGINE_ORDER = ("duckduckgo", "brave", "mojeek")  # a retry goes to the next, since throttling lasts minutes
GAP_SECONDS = 1.0
SEARCH_SECONDS = 12.0

_REGIONS = {
    **{language: f"{language}-{language}" for language in ("bg", "de", "es", "fi", "fr", "hr", "hu", "it", "lt")},
    **{language: f"{language}-{language}" for language in ("lv", "nl", "no", "pl", "ro", "ru", "sk", "th", "tr")},
    **{"ar": "xa-ar", "cs": "cz-cs", "da": "dk-da", "el": "gr-el", "he": "il-he", "id": "id-id", "ja": "jp-jp"},
    **{"ko": "kr-kr", "pt": "br-pt", "sv": "se-sv", "uk": "ua-uk", "vi": "vn-vi", "zh": "cn-zh"},
}
_PACE = Pace()


async def search_duckduckgo(
    client: "Client", query: str, language: str, attempt: int, address: str | None
) -> list[Hit]:
    """`address` stands in for DuckDuckGo's, and then no other engine is asked."""
    engine = await asyncio.to_thread(_engine, 0 if address else attempt)
    proxy = await client.proxy_for(URL(address or engine.search_url))

    # DDGS.text would run this in a pool whose threads, if they hang, keep the process from exiting.
    def search() -> list[Any]:
        instance = engine(proxy=proxy and str(proxy), timeout=int(SEARCH_SECONDS) + 1)
        instance.search_url = address or instance.search_url
        return instance.search(query, region=_REGIONS.get(language, "us-en")) or []

    await asyncio.sleep(_PACE.book(GAP_SECONDS))
    try:
        results = await detached(search, SEARCH_SECONDS)
    except TimeoutError:
        raise Transient(notice("web.timeout", seconds=f"{SEARCH_SECONDS:g}")) from None
    except Exception:
        raise Transient(notice("web.ddgs_failed")) from None
    if hits := hits_from(map(vars, results), url="href", snippet="body"):
        return hits
    raise Transient(notice("web.ddgs_nothing"))


def _engine(attempt: int) -> Any:
    from ddgs.engines import ENGINES

    engines = [ENGINES["text"][name] for name in ENGINE_ORDER if name in ENGINES["text"]]
    if not engines:
        raise Transient(notice("web.ddgs_failed"))
    return engines[attempt % len(engines)]
