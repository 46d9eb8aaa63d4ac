"""What every search back end returns."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...domain.notices import Notice
from ...domain.text import storable
from ..document import Unreadable
from ..reading.dates import stated_date

MAX_HITS = 30
MAX_SNIPPET = 2000


class Hit(NamedTuple):
    url: str
    title: str
    snippet: str
    published: str | None


class Transient(Unreadable):
    """A failure that another try may mend."""

    def __init__(self, reason: Notice, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


def hits_from(rows: Iterable[Any], *, url: str, snippet: str, published: str = "") -> list[Hit]:
    """The keywords name the service's own fields."""
    return [
        Hit(
            _text(row, url),
            _text(row, "title")[:300],
            _text(row, snippet)[:MAX_SNIPPET],
            stated_date(row.get(published)),
        )
        for row in rows
        if isinstance(row, Mapping) and _text(row, url)
    ][:MAX_HITS]


def _text(row: Mapping[str, Any], name: str) -> str:
    value = row.get(name)
    return " ".join(storable(value).split()) if isinstance(value, str) else ""
