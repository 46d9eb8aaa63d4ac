"""What kinds of files there are, in words that are safe to show a model that writes web queries."""

import re
from collections import Counter
from collections.abc import Sequence

from ..reading.formats import FORMATS, suffix_of
from .index import Entry

_SAMPLE = 2000
_KANA = re.compile("[\u3041-\u30fa]")
_SCRIPTS = {
    "Chinese or Japanese": re.compile("[\u3041-\u30fa\u4e00-\u9fff]"),
    "Korean": re.compile("[\uac00-\ud7af]"),
    "Cyrillic script": re.compile("[\u0400-\u04ff]"),
    "Greek": re.compile("[\u0370-\u03ff]"),
    "Arabic script": re.compile("[\u0600-\u06ff]"),
    "Hebrew": re.compile("[\u0590-\u05ff]"),
    "Devanagari script": re.compile("[\u0900-\u097f]"),
    "Thai": re.compile("[\u0e00-\u0e7f]"),
}
_COMMON_WORDS = {
    "English": {"the", "and", "of", "to", "is", "that", "with", "for", "if", "return", "import"},
    "German": {"der", "die", "und", "nicht", "ist", "das", "mit", "für"},
    "French": {"le", "les", "et", "est", "des", "une", "pour", "dans"},
    "Spanish": {"el", "los", "las", "una", "por", "es", "del", "y"},
    "Portuguese": {"não", "uma", "os", "da", "em", "são", "com", "é"},
    "Italian": {"il", "che", "di", "della", "sono", "gli", "è", "per"},
}


def script_of(text: str) -> str:
    """The language where a sample shows it, else the script."""
    middle = max(len(text) // 2, _SAMPLE)
    sample = text[:_SAMPLE] + text[middle : middle + _SAMPLE]
    if not sample.isascii():
        count, script = max((len(letters.findall(sample)), script) for script, letters in _SCRIPTS.items())
        if count > len(sample) // 40:
            return "Japanese" if _KANA.search(sample) else script
    words = set(sample.lower().split())
    language = max(_COMMON_WORDS, key=lambda language: len(words & _COMMON_WORDS[language]))
    return language if len(words & _COMMON_WORDS[language]) >= (1 if language == "English" else 3) else "Latin script"


def profile(entries: Sequence[Entry]) -> str:
    """Only counts and words from fixed lists: even an unusual file extension could be a code name."""
    if not entries:
        return "No local files."
    suffixes = (suffix_of(entry.source) for entry in entries)
    types = Counter(f".{suffix}" if suffix in FORMATS else "other" for suffix in suffixes)
    scripts = Counter(entry.script for entry in entries)
    return f"{len(entries):,} local file{'s' * (len(entries) != 1)} ({_counts(types)}); text: {_counts(scripts)}."


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common(10))
