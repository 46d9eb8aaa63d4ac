"""A map of files that fits a number of tokens, for five files or fifty thousand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, zip_longest

from ...domain.tokens import estimate_tokens
from ..reading.formats import FORMATS, suffix_of
from .index import Entry

_SUMMARY_WIDTHS = (60, 160, 2400)  # every file gets a short summary before any gets a longer one


def outline(entries: Sequence[Entry], tokens: int, first: Collection[str] = ()) -> str:
    """Folders with their counts; under each, as many of its files, with as much about them, as there is room for."""
    heading = f"{len(entries):,} file{'s' * (len(entries) != 1)}. A file's path is its folder followed by its name."
    room = tokens - estimate_tokens(heading)
    if room < 0:
        return ""
    groups = _groups(entries, room // 3)
    room -= sum(_cost(_folder_line(folder, len(members), 0)) for folder, members in groups.items())
    if room < 0:
        return heading
    for members in groups.values():
        members.sort(key=lambda entry: (_priority(entry, first), -entry.tokens))
    turns = zip_longest(*([(folder, entry) for entry in members] for folder, members in groups.items()))
    queue = sorted(filter(None, chain.from_iterable(turns)), key=lambda item: min(_priority(item[1], first), 1))
    all_fit = len(queue) < room and sum(_cost(_file_line(folder, entry, 0)) for folder, entry in queue) <= room
    lines: dict[str, str] = {}
    for width in (0, *_SUMMARY_WIDTHS) if all_fit else _SUMMARY_WIDTHS:
        for folder, entry in queue[:tokens]:
            line = _file_line(folder, entry, width)
            extra = _cost(line) - _cost(lines.get(entry.source, ""))
            if extra <= room:
                lines[entry.source] = line
                room -= extra
    parts = [heading]
    for folder, members in sorted(groups.items()):
        shown = sorted(lines[entry.source] for entry in members if entry.source in lines)
        parts += [_folder_line(folder, len(members), len(shown)), *shown]
    return "\n".join(parts)


def _groups(entries: Sequence[Entry], tokens: int) -> dict[str, list[Entry]]:
    """Large and shallow folders get a line of their own. The others count towards the nearest above that has one."""
    sizes: Counter[str] = Counter()
    for folder, count in Counter(_parent(entry.source) for entry in entries).items():
        while folder:
            sizes[folder] += count
            folder = _parent(folder)
    # The part of a long path that all its files share does not make a folder deep.
    depths = {"": 0}
    for folder in sorted(sizes, key=len):
        depths[folder] = depths[_parent(folder)] + (sizes[folder] < sizes.get(_parent(folder), 0))
    passed_through = {_parent(folder) for folder in sizes if sizes[folder] == sizes.get(_parent(folder))}
    chosen = {""}
    for folder in sorted(sizes.keys() - passed_through, key=lambda name: (-sizes[name] / 8 ** depths[name], name)):
        tokens -= _cost(_folder_line(folder, sizes[folder], 0))
        if tokens < 0:
            break
        chosen.add(folder)
    groups = defaultdict(list)
    for entry in entries:
        folder = _parent(entry.source)
        while folder not in chosen:
            folder = _parent(folder)
        groups[folder].append(entry)
    return groups


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _priority(entry: Entry, first: Collection[str]) -> int:
    if entry.source in first:
        return 0
    if entry.source.rpartition("/")[2].lower().startswith("readme"):
        return 1
    return {"table": 2, "pdf": 2, "docx": 2, "pptx": 2, "json": 4, "config": 4, None: 4}.get(_format(entry), 3)


def _format(entry: Entry) -> str | None:
    return FORMATS.get(suffix_of(entry.source))


def _folder_line(folder: str, files: int, shown: int) -> str:
    return f"{folder or './'} ({files - shown:,} more not shown)" if shown < files else folder or "./"


def _file_line(folder: str, entry: Entry, width: int) -> str:
    if _format(entry) == "table":  # a calculation cannot be asked for without the columns' names
        width *= 5
    summary = entry.summary if len(entry.summary) <= width else entry.summary[:width] + "…" * bool(width)
    return f"  {entry.source.removeprefix(folder)}{': ' * bool(summary)}{summary}"


def _cost(line: str) -> int:
    return estimate_tokens(f"{line}\n") if line else 0
