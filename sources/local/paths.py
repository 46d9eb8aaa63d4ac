"""A path as a model writes it, matched against the covered files. The disk is never consulted."""

import posixpath
import re
import unicodedata
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from ...domain.notices import notice
from ..document import Unreadable

_LINE_NUMBERS = re.compile(r"(?::|#L)\d+(?:-L?\d+)?$")


def one_file(path: str, sources: Collection[str], root: Path) -> str:
    if path in sources:
        return path
    matches = _same_ending(_tidy(path, root), sources)
    if len(matches) > 1:
        raise Unreadable(notice("files.ambiguous", sources=", ".join(matches[:10]) + ", …" * (len(matches) > 10)))
    if not matches:
        raise Unreadable(notice("files.unknown"))
    return matches[0]


def files_under(path: str, sources: Collection[str], root: Path) -> list[str]:
    """The files that a folder, a file or a pattern such as *.py stands for. An empty path means all."""
    wanted = _fold(_tidy(path, root))
    if wanted in (".", "/"):
        return list(sources)
    names = {source: _fold(source) for source in sources}
    wildcards = wanted.replace("**/", "*").lstrip("/")
    return (
        [source for source, name in names.items() if f"{name}/".startswith(f"{wanted}/")]
        or [source for source, name in names.items() if f"/{wanted.lstrip('/')}/" in f"/{name}/"]
        or [source for source, name in names.items() if fnmatchcase(f"/{name}", f"*/{wildcards}")]
    )


def _same_ending(path: str, sources: Collection[str]) -> list[str]:
    if path in sources:
        return [path]
    wanted = _fold(path)
    return [source for source in sources if _fold(source) == wanted] or [
        source for source in sources if _fold(source).endswith(f"/{wanted}")
    ]


def _tidy(path: str, root: Path) -> str:
    path = posixpath.normpath(_LINE_NUMBERS.sub("", path[:4096].strip().strip("`\"'")).replace("\\", "/"))
    return "." if path == root.as_posix() else path.removeprefix(f"{root.as_posix()}/")


def _fold(path: str) -> str:
    """macOS stores が as two characters, and a model writes it as one."""
    return unicodedata.normalize("NFKC", path).casefold()
