"""What a prompt offers to cite. Its tags can be trusted, since the text put into a template cannot write one."""

import re

from ...sources.terms import index_terms

_MOST_SENTENCES = 8
_QUESTION_LENGTH = 300
_PASSAGE = re.compile(r'<passage id="(E[0-9]+)"[^\n]*\n(.*?)^</passage>', re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n\s*\n")
# Prose: not markup or code, and with no bracket that could be read as a citation.
_SENTENCE = re.compile(r"[^\W\d_a-z][^\[［【{}=&|]{14,200}[.。]")


def _between(tag: str, prompt: str) -> str:
    return "\n".join(re.findall(rf"^<{tag}\b[^\n]*>\n(.*?)^</{tag}>", prompt, re.MULTILINE | re.DOTALL))


def question_in(prompt: str) -> str:
    """Its beginning, on one line."""
    return " ".join(_between("question", prompt).split())[:_QUESTION_LENGTH]


def offered_ids(prompt: str) -> dict[str, list[str]]:
    """By their letter."""
    outside_passages = _PASSAGE.sub("", prompt)

    def listed(pattern: str, tag: str) -> list[str]:
        return re.findall(pattern, _between(tag, outside_passages), re.MULTILINE)

    criteria: list[str] = []
    for id in listed(r"^(C[0-9]+): ", "rubric"):
        if id == f"C{len(criteria) + 1}":  # any other is a line of some criterion's own text
            criteria.append(id)
    return {
        "E": [id for id, _ in _PASSAGE.findall(prompt)] + listed(r"^(E[0-9]+) is ", "findings_so_far"),
        "P": re.findall(r'<paragraph id="(P[0-9]+)"', prompt),
        "B": listed(r"^(B[0-9]+): ", "brief"),
        "L": listed(r"^(L[0-9]+): ", "links"),
        "C": criteria,
    }


def offered_sentences(prompt: str) -> dict[str, list[str]]:
    """The sentences that share the most words with the question, by passage."""
    asked = _words(question_in(prompt))
    ids = {
        sentence: id
        for id, text in _PASSAGE.findall(prompt)
        for piece in _SENTENCE_END.split(text)
        if _SENTENCE.fullmatch(sentence := " ".join(piece.split()))
    }

    def overlap(sentence: str) -> int:
        return sum(map(len, asked & _words(sentence)))  # a long word tells more

    offered: dict[str, list[str]] = {}
    for sentence in sorted(ids, key=overlap, reverse=True)[:_MOST_SENTENCES]:
        offered.setdefault(ids[sentence], []).append(sentence)
    return offered


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", index_terms(text).lower()))
