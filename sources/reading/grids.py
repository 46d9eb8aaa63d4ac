"""Tables inside documents, as text."""

from collections.abc import Iterable, Iterator

from ...domain.tokens import estimate_tokens
from .cutting import PASSAGE_TOKENS


def grid_blocks(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """Groups of rows that each fit a passage and begin with the table's first row."""
    lines = [" | ".join(" ".join(cell.split()) for cell in row) for row in rows]
    lines = [f"| {line} |" for line in lines if line.strip("| ")]
    # A long first row is content, not a header.
    header = lines[:1] if lines and estimate_tokens(lines[0]) < PASSAGE_TOKENS // 3 else []
    block, size = list(header), 0
    room = PASSAGE_TOKENS - estimate_tokens("".join(header)) - 5
    for line in lines[len(header) :]:
        added = estimate_tokens(line) + 1
        if size and size + added > room:
            yield "\n".join(block)
            block, size = list(header), 0
        block.append(line)
        size += added
    if block:
        yield "\n".join(block)
