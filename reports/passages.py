"""Cited passages, verbatim under their sources, and the way back out of a report."""

import re
from collections.abc import Mapping

from ..domain.evidence import Passage
from . import formats, markup
from .words import Words

# Any other fence is matched too, so that nothing inside one can pass for a passage.
_FENCE = re.compile(
    r"^(?:#{3,6} \[(?P<id>E[0-9]+)\] .*\n\n)?(?P<ticks>`{3,})[^`\n]*\n(?P<text>(?s:.*?))\n(?P=ticks)$", re.MULTILINE
)


def by_source(passages: Mapping[str, Passage]) -> list[dict[str, Passage]]:
    groups: dict[str, dict[str, Passage]] = {}
    for id in sorted(passages, key=lambda id: (len(id), id)):
        groups.setdefault(passages[id]["source"], {})[id] = passages[id]
    return list(groups.values())


def source_title(passage: Passage) -> str:
    return markup.shortened(passage["title"], 200) or passage["source"]


def source_dates(passage: Passage, words: Words) -> list[str]:
    published, retrieved = passage["published"], passage["retrieved"]
    dates = [words("passage.published", date=published)] if published else []
    if retrieved:
        time = re.sub(r"T(\d\d:\d\d)[:.\d]*", r" \1 ", re.sub(r"(Z|\+00:00)$", "UTC", retrieved))
        dates.append(words("passage.retrieved", time=time.strip()))
    return dates


def caveats(passage: Passage, words: Words) -> list[str]:
    return [words(f"passage.{label}") for label in ("snippet_only", "computed") if passage[label]]


def passage_entries(passages: Mapping[str, Passage], words: Words, level: int) -> str:
    parts = []
    for group in by_source(passages):
        first = next(iter(group.values()))
        title, address = source_title(first), markup.link(first["source"])
        dates = map(markup.text, source_dates(first, words))
        name, *origin = [address, *dates] if title == first["source"] else [markup.text(title), address, *dates]
        parts += [markup.heading(level, name), " · ".join(origin)]
        for id, passage in group.items():
            place = " · ".join([formats.location(passage["location"], words.language), *caveats(passage, words)])
            parts += [markup.heading(level + 1, f"[{id}] {markup.text(place)}"), markup.fence(passage["text"])]
    return markup.blocks(*parts)


def quoted_passages(report: str) -> dict[str, str]:
    """The text of each passage that a Markdown report quotes, by id."""
    if report.partition("\n")[0].endswith("\r"):  # as Git checks it out on Windows
        report = report.replace("\r\n", "\n")
    return {found["id"]: markup.restored(found["text"]) for found in _FENCE.finditer(report) if found["id"]}
