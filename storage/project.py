"""The project root: whether git tracks it, and where its reports go."""

import os
from pathlib import Path

from filelock import FileLock

from .files import remove_drafts, write_atomically

RUNS_FOLDER = ".ai-pir-runs"
REPORTS_FOLDER = Path("docs", "deepthink")
FALLBACK_REPORT = "deepthink-report.md"

_IGNORE_LINE = f"/{RUNS_FOLDER}/".encode()


def work_tree_of(folder: Path) -> Path | None:
    """The top of the git work tree that it is in. Unlike Path's methods, these never raise."""
    gits = (place / ".git" for place in (folder, *folder.parents))
    return next((git.parent for git in gits if os.path.isfile(git) or os.path.exists(git / "HEAD")), None)  # noqa: PTH110, PTH113


def ignore_run_folders(root: Path) -> None:
    """Appends one line to .gitignore, in the file's own line ends."""
    path = root / ".gitignore"
    if path.is_symlink():  # git does not follow it either, and it may lead anywhere
        return
    with FileLock(root / RUNS_FOLDER / ".gitignore.lock"), path.open("a+b") as file:
        file.seek(0)
        content = file.read()
        if _IGNORE_LINE not in (line.rstrip() for line in content.removeprefix(b"\xef\xbb\xbf").splitlines()):
            line_end = b"\r\n" if b"\r\n" in content else b"\n"
            unfinished = content and not content.endswith(b"\n")
            file.write((line_end if unfinished else b"") + _IGNORE_LINE + line_end)


def project_report_path(root: Path, run_id: str) -> Path:
    return root / REPORTS_FOLDER / f"{run_id}.md"


def write_report(path: Path, markdown: str, html: str) -> None:
    remove_drafts(path.parent, f"{path.stem}.*")
    write_atomically(path.with_suffix(".html"), html)  # first, so that no report names a file that is not there
    write_atomically(path, markdown)
