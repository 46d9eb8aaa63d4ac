"""Writing a file so that no reader, and no crash, ever leaves half of it."""

import uuid
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path, names: str) -> None:
    """Those that a killed writer left of the files that match the pattern."""
    for draft in folder.rglob(f".{names}.*.tmp"):
        draft.unlink(missing_ok=True)
