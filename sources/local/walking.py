"""The entries of a folder, without ignored files and untracked hidden ones. No link is followed."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...storage.project import work_tree_of
from ..reading.decoding import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_Rules = list[tuple[str, "GitIgnoreSpec"]]  # each with the folder that it applies to, outermost first
_GIT_SECONDS = 60
_ANY_NAME = "deepthink-probe"  # a rule that ignores this name in a folder ignores the folder's whole content
_INSTALLED = ("node_modules", "__pycache__")


def entries(folder: Path, named: bool) -> Iterator[str]:
    """Absolute paths. A folder is among them only if it could not be listed.

    Rules that would hide the whole of a `named` folder give way, since the user asked for it.
    """
    top = work_tree_of(folder)
    named = named and folder != top
    if top and not (named and _is_left_out(folder, top)):
        tracked = _git(folder, "ls-files", "-z", "--cached")
        untracked = _git(folder, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=.*")
        if tracked is not None and untracked is not None:
            return _listed(folder, tracked + untracked)
    places = [place for place in (*reversed(folder.parents), folder) if top and place.is_relative_to(top)] or [folder]
    rules = _rules(str(top), ".git/info/exclude") if top else []
    rules += [rule for place in places for rule in _rules(str(place), ".gitignore")]
    return _walk(str(folder), [rule for rule in rules if not (named and _ignored(str(folder / _ANY_NAME), [rule]))])


def _is_left_out(folder: Path, top: Path) -> bool:
    hidden = any(part.startswith(".") for part in folder.relative_to(top).parts)
    return hidden or _git(folder, "check-ignore", "-q", _ANY_NAME) is not None


def _git(folder: Path, *arguments: str) -> bytes | None:
    """None if it fails. A repository's own configuration may name a file monitor, which must not be run."""
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    # Inside a git hook these point at the hook's repository, whatever the folder.
    variables = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_GIT_SECONDS, env=variables
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _listed(folder: Path, names: bytes) -> Iterator[str]:
    start = 0
    while (end := names.find(b"\0", start)) >= 0:
        path = folder / os.fsdecode(names[start:end])
        start = end + 1
        if not os.path.isdir(path) or os.path.islink(path):  # noqa: PTH112, PTH114 (these never raise)
            yield str(path)
        elif os.path.lexists(path / ".git"):  # a submodule, or a repository inside this one
            yield from entries(path, named=False)


def _walk(folder: str, rules: _Rules) -> Iterator[str]:
    pending = [(folder, rules)]
    while pending:
        place, rules = pending.pop()
        try:
            with os.scandir(place) as children:
                for child in children:
                    inner = child.is_dir(follow_symlinks=False)
                    if child.name.startswith(".") or _ignored(child.path + "/" * inner, rules):
                        continue
                    if not inner:
                        yield child.path
                    elif child.name not in _INSTALLED and not os.path.lexists(Path(child.path, "pyvenv.cfg")):
                        pending.append((child.path, rules + _rules(child.path, ".gitignore")))
        except OSError:
            yield place


def _rules(folder: str, name: str) -> _Rules:
    file = Path(folder, name)
    try:
        lines = decode(file.read_bytes()).splitlines() if file.is_file() else []
    except OSError:
        return []
    if not lines:
        return []
    from pathspec import GitIgnoreSpec

    patterns = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:  # git passes over a malformed line too
            continue
    return [(folder.rstrip(os.sep) + os.sep, GitIgnoreSpec(patterns))]


def _ignored(path: str, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        if (verdict := spec.check_file(path.removeprefix(folder)).include) is not None:
            return verdict
    return False
