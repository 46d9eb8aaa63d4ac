"""How passages are laid out in a prompt, with nothing said twice."""

from collections.abc import Mapping

from ..domain.evidence import Passage, describe_location


def by_source(passages: Mapping[str, Passage]) -> list[tuple[Passage, dict[str, Passage]]]:
    """Each source's first passage, which stands for the source, and all its passages by id."""
    groups: dict[tuple[str, str], tuple[Passage, dict[str, Passage]]] = {}
    for id, passage in passages.items():
        groups.setdefault((passage["source"], passage["digest"]), (passage, {}))[1][id] = passage
    return list(groups.values())


def whereabouts(passage: Passage) -> str:
    """A web page's line numbers are of no use to a model, and neither is a heading that opens the passage."""
    location = passage["location"]
    if passage["kind"] == "local" or location["unit"] != "lines":
        return describe_location(location)
    return "" if passage["text"].lstrip("# ").startswith(location["name"]) else location["name"]
