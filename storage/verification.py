"""Rechecks what a report quotes against what its run stored."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ..domain.evidence import Passage
from ..domain.notices import UsageError
from .runs import PASSAGES_FILE
from .vault import source_key, vault_path

Fault = Literal["unknown", "unquoted", "not_stored", "store_altered", "altered"]


class Verification(NamedTuple):
    sources: dict[str, str | None]  # of every passage that was checked, by id
    faults: dict[str, Fault]
    changed: list[str]  # local files
    gone: list[str]


def verify_quotes(quoted: Mapping[str, str], run_dir: Path, root: Path) -> Verification:
    try:
        passages: dict[str, Passage] = json.loads((run_dir / PASSAGES_FILE).read_bytes())
    except (OSError, ValueError):
        raise UsageError(f"{run_dir / PASSAGES_FILE} is missing or damaged, so nothing can be checked.") from None

    @cache
    def stored(digest: str) -> tuple[str, Fault | None]:
        path = vault_path(run_dir, source_key(digest))
        if not (re.fullmatch("[0-9a-f]{64}", digest) and path.is_file()):
            return "", "not_stored"
        data = path.read_bytes()
        return (data.decode(), None) if hashlib.sha256(data).hexdigest() == digest else ("", "store_altered")

    def fault(id: str) -> Fault | None:
        if id not in passages or id not in quoted:
            return "unknown" if id in quoted else "unquoted"
        source, problem = stored(passages[id]["digest"])
        text = passages[id]["text"]
        # Git may have changed the report's line ends. A quote cut short is altered, though the source holds it.
        is_verbatim = text in source and quoted[id].replace("\r\n", "\n") == text.replace("\r\n", "\n")
        return problem or (None if is_verbatim else "altered")

    ids = sorted({*quoted, *passages}, key=lambda id: (len(id), id))
    files = {(each["source"], each["file_hash"]) for each in passages.values() if each["file_hash"]}
    now = {source: _file_hash(root / source) for source, _ in files}
    return Verification(
        sources={id: passages[id]["source"] if id in passages else None for id in ids},
        faults={id: found for id in ids if (found := fault(id))},
        changed=sorted({source for source, then in files if now[source] not in (then, None)}),
        gone=sorted(source for source in now if now[source] is None),
    )


def _file_hash(path: Path) -> str | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
