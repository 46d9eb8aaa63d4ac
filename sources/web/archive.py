"""Pages and search results that a run has had, kept so that a pause or a crash repeats no request."""

import hashlib
import json
from dataclasses import fields

from yarl import URL

from ...storage.vault import Vault
from ..document import Document, Link, Span
from .addresses import canonical
from .hits import Hit


class Archive:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    async def page(self, url: URL) -> Document | None:
        if (stored := await self._vault.get(_key("pages", canonical(url)))) is None:
            return None
        record = json.loads(stored)
        spans, links = [Span(*span) for span in record["spans"]], [Link(*link) for link in record["links"]]
        return Document(**record | {"spans": spans, "links": links})

    async def keep_page(self, url: URL, page: Document) -> None:
        record = {field.name: getattr(page, field.name) for field in fields(page)}
        await self._vault.put(_key("pages", canonical(url)), json.dumps(record, ensure_ascii=False))

    async def hits(self, query: str) -> list[Hit] | None:
        stored = await self._vault.get(_key("searches", query))
        return None if stored is None else [Hit(*hit) for hit in json.loads(stored)]

    async def keep_hits(self, query: str, hits: list[Hit]) -> None:
        await self._vault.put(_key("searches", query), json.dumps(hits, ensure_ascii=False))


def _key(kind: str, name: object) -> str:
    return f"{kind}/{hashlib.sha256(str(name).encode()).hexdigest()[:32]}"
