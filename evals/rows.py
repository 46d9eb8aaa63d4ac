"""Reads a JSONL file of cases."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from deepthink.domain.notices import UsageError
from deepthink.sources.reading.decoding import decode

Row = TypeVar("Row")


def read_rows(path: Path, parse: Callable[[str], Row]) -> list[Row]:
    """Every line is checked before any is paid for."""
    rows = []
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        try:
            if line.strip():
                rows.append(parse(line))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "the row"
            raise UsageError(f"{path}, line {number}, {field}: {first['msg']}. See docs/evaluation.md.") from None
    if not rows:
        raise UsageError(f"{path} has no rows.")
    return rows
