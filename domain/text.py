"""Small rules about text from outside."""

import re

CODE_SPAN = r"```.*?```|`[^`\n]+`"  # in Markdown; use it with re.DOTALL

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=[。！？\n])")


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    return _SENTENCE_END.split(text)


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot hold."""
    return _UNSTORABLE.sub("", text)
