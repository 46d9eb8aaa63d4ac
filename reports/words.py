"""The reports' own fixed wording, in one language."""

from collections.abc import Iterable
from dataclasses import dataclass

from . import markup
from .wording import WORDING, word


@dataclass(frozen=True)
class Words:
    language: str

    def __call__(self, key: str, /, **values: object) -> str:
        """The values go in as they are: plain text gives plain text, and Markdown gives Markdown."""
        return word(f"reports.{key}", self.language, **values)

    def count(self, key: str, number: int, /, **values: object) -> str:
        singular = number == 1 and f"reports.{key}.one" in WORDING
        return self(f"{key}.one" if singular else key, count=f"{number:,}", **values)

    def join(self, items: Iterable[str]) -> str:
        return self("comma").join(items)

    def sentences(self, *sentences: str) -> str:
        return self("space").join(filter(None, sentences))

    def field(self, key: str, markdown: str) -> str:
        return markdown and markup.labelled(f"**{self(key)}**:", markdown)

    def bounded(self, first: list[str], total: int, file: str) -> str:
        """The first items of a list, and the run file that holds the rest."""
        rest = total - len(first)
        return markup.bullets([*first, self("more", count=f"{rest:,}", file=file) if rest else ""])
