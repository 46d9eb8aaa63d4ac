"""Finding a model's pattern in the files, in bounded time."""

import math
import time
from collections.abc import Callable, Iterator, Sequence

import regex

from ...domain.evidence import Passage, describe_location
from ..document import Document, Span

GREP_SECONDS = 5.0
_PATTERN_LENGTH = 500
_REPEATS = 10_000  # counted repeats are unrolled when a pattern is compiled, which no timeout covers
_LINE_WIDTH = 160
_COUNTED_LINES = 10_000


def grep(
    pattern: str,
    sources: Sequence[str],
    text_of: Callable[[str], str],
    document_of: Callable[[str], Document],
    limit: int,
) -> tuple[str, list[Passage]]:
    deadline = time.monotonic() + GREP_SECONDS
    found: dict[str, list[int]] = {}
    total, complete = 0, True
    compiled = _compile(pattern[:_PATTERN_LENGTH])
    if compiled is None:
        return "The pattern is empty.", []
    try:
        for source in sources:
            for position in _matching_lines(compiled, text_of(source), deadline):
                found.setdefault(source, []).append(position)
                total += 1
                if total >= _COUNTED_LINES:
                    raise TimeoutError
    except TimeoutError:
        complete = False
    # Each file's first match before any file's second, so that one file cannot hide the others.
    turns = sorted((turn, source, at) for source, places in found.items() for turn, at in enumerate(places[:limit]))
    lines: list[str] = []
    passages: list[Passage] = []
    document = None
    for source, position in sorted((source, position) for _, source, position in turns[: max(limit, 0)]):
        if document is None or document.source != source:
            document = document_of(source)
        span = next((span for span in document.spans if position < span.end), document.spans[-1])
        lines.append(f"{source}:{_place(document, span, position)}: {_excerpt(document.text, position)}")
        if (passage := document.passage(span)) not in passages:
            passages.append(passage)
    count = f"{total:,} matching line{'s' * (total != 1)} in {len(found):,} of {len(sources):,} files"
    shown = f"; {len(lines)} shown" if len(lines) < total else ""
    stopped = "" if complete else " The search stopped early, so there may be more: narrow the pattern or the path."
    return "\n".join([f"{count}{shown}.{stopped}", *lines]), passages


def _compile(pattern: str) -> "regex.Pattern[str] | None":
    """Matches the pattern both as literal alternatives and as a regular expression, since a model may mean either."""
    # A bar inside brackets is the expression's own: the halves of nurser(y|ies) are no words.
    words = [word.strip() for word in regex.split(r"\|(?![^()]*\))", pattern) if word.strip()]
    if not words:
        return None
    literal = "|".join(map(regex.escape, words))
    flags = regex.IGNORECASE | regex.MULTILINE
    counts = [int(count) + 1 for count in regex.findall(r"\{(\d+)", pattern)]
    plain = not regex.search(r"[\\.^$*+?()\[\]{}]", pattern)
    # Verbose mode would let a count hide behind spaces, and a pattern that calls itself can fill the memory.
    unsafe = math.prod(counts) > _REPEATS or regex.search(r"\(\?(?![:=!]|<[=!]|[ims]+[:)])", pattern)
    if not plain and not unsafe:
        try:
            if not regex.compile(pattern, flags).match("", timeout=GREP_SECONDS):
                return regex.compile(f"(?:{pattern})|{literal}", flags)
        except (regex.error, RecursionError, TimeoutError):
            pass
    return regex.compile(literal, flags)


def _matching_lines(pattern: "regex.Pattern[str]", text: str, deadline: float) -> Iterator[int]:
    position = 0
    while position < len(text):
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        match = pattern.search(text, position, timeout=left, concurrent=True)
        if match is None:
            return
        start = match.end() - len(match[0].lstrip("\n"))  # a leading \s may have taken in blank lines
        yield start
        position = text.find("\n", start) + 1 or len(text)


def _place(document: Document, span: Span, position: int) -> str:
    if span.location["unit"] != "lines":
        return describe_location(span.location)
    return str(min(span.location["first"] + document.text.count("\n", span.start, position), span.location["last"]))


def _excerpt(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    if position - start > _LINE_WIDTH * 2 // 3:
        start = position - _LINE_WIDTH // 3
    return text[start : start + _LINE_WIDTH].partition("\n")[0].strip()
