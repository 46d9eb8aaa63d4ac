"""Narrows a reply's schema to the grammar that the engine enforces. Every reply that it allows fits the schema.

It settles which ids exist and how long a reply may be. Every opinion and every grade is the model's own.
"""

import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from .offers import offered_ids, offered_sentences, question_in

Schema = dict[str, Any]

LATIN_TOKENS_A_CHARACTER = 0.4


class Room(NamedTuple):
    tokens: int
    tokens_a_character: float


class Size(NamedTuple):
    items: int
    characters: int


# The first whose longest reply fits is taken.
_SIZES = [
    *(Size(30, 2000), Size(16, 1500), Size(12, 1000), Size(8, 800), Size(7, 600), Size(6, 400), Size(4, 300)),
    *(Size(3, 160), Size(3, 100), Size(2, 60), Size(1, 40)),
]
_SMALL_MODELS_CHARACTERS = 160
_PHRASE = 80
_PHRASES = {"title", "queries", "in_scope", "out_of_scope", "path", "pattern", "sheet", "column", "value"}
_IDS_A_LIST = 6
_TOKENS_A_SYMBOL = 0.5  # in keys, ids and punctuation

# A small model fills every list to its end or leaves them all empty. Any list not named here has at most one item.
_SMALL_MODELS_LISTS = {
    **{"criteria": (3, 3), "sub_questions": (2, 2), "findings": (2, 3), "facts": (2, 3)},
    **{"reasoning": (1, 2), "paragraphs": (1, 2), "passages": (1, 2)},
    # Its gaps would send explorers after nonsense. Code writes one for each shortfall that the gate finds.
    **dict.fromkeys(("extra_lenses", "drop", "supersedes", "gaps"), (0, 0)),
    # It would only repeat itself here, and on a CPU each field takes seconds.
    **dict.fromkeys(("consequences", "contributions", "missing_facts"), (0, 0)),
}
# A small model cannot restate a source faithfully, but it can pick a sentence from one.
_EXTRACTED = ("findings", "facts")
_ID = re.compile(r"\^([A-Z])\[0-9\]\+\$")


def tightened(schema: Schema, prompt: str, room: Room, *, small: bool) -> Schema:
    question, ids, sentences = question_in(prompt), offered_ids(prompt), offered_sentences(prompt)
    sizes = [size for size in _SIZES if not small or size.characters <= _SMALL_MODELS_CHARACTERS]
    grammars = [_Narrower(question, ids, sentences, size, small).object(schema) for size in sizes]
    return next((each for each in grammars if _most_tokens(each, room.tokens_a_character) <= room.tokens), grammars[-1])


@dataclass(frozen=True)
class _Narrower:
    question: str
    ids: dict[str, list[str]]
    sentences: dict[str, list[str]]
    size: Size
    small: bool

    def object(self, node: Schema) -> Schema:
        return _with(node, **{name: self.field(name, field) for name, field in node["properties"].items()})

    def field(self, name: str, node: Schema) -> Schema | None:
        """None for an id where none is on offer."""
        if "anyOf" in node:
            # A small model is spared the optional parts: further lookups, and a second draft of the rubric.
            wanted = (each for each in node["anyOf"] if not (self.small and "properties" in each))
            return {"anyOf": [option for each in wanted if (option := self.field(name, each))]}
        if id := _ID.fullmatch(node.get("pattern", "")):
            return {"enum": ids} if (ids := self.ids.get(id[1])) else None
        if "properties" in node:
            narrowed = self.object(node)
            return narrowed if all(narrowed["properties"].values()) else None
        if "items" in node:
            return self.array(name, node)
        if node.get("type") == "string" and "enum" not in node:
            return self.text(name)
        return {"minimum": 0, "maximum": 9_999_999, **node} if node.get("type") == "integer" else node

    def array(self, name: str, node: Schema) -> Schema:
        item = self.field(name, node["items"])
        if item is None:
            return {"type": "array", "items": {"type": "null"}, "maxItems": 0}
        if name == "grades":
            return _rows([_grade(item, id) for id in self.ids["C"]], least=len(self.ids["C"]))
        least, most = _SMALL_MODELS_LISTS.get(name, (0, 1)) if self.small else (0, self.size.items)
        if "enum" in item:
            most = min(most, _IDS_A_LIST)
        most = min(most, self.size.items)
        if name == "criteria" and self.ids["C"]:  # a rubric that is being revised may keep them all, and grow
            most = max(most, len(self.ids["C"]) + 1)
        most = min(most, node.get("maxItems", most))
        if self.small and name == "sub_questions":  # its own queries may find nothing at all
            return _rows([_with(item, queries=_rows([_one_of([self.question])], least=1)), item][:most], least)
        if name in _EXTRACTED and not self.ids["E"]:
            least = 0
        if self.small and name in _EXTRACTED and self.sentences:
            return _extracts(item, self.sentences, least, most)
        return {
            "type": "array",
            "items": item,
            "minItems": max(min(least, most), node.get("minItems", 0)),
            "maxItems": most,
        }

    def text(self, name: str) -> Schema:
        length = min(self.size.characters, _PHRASE) if name in _PHRASES else self.size.characters
        if not self.small:
            return {"type": "string", "maxLength": length}
        least = length // 3 if name == "queries" else length // 9  # one keyword finds anything
        return {"type": "string", "maxLength": length, "pattern": _prose(least, length)}


def _prose(least: int, length: int) -> str:
    """A line of prose that stops at the first full stop after a third of its length, or else at the end of a word."""
    banned = r'"\\\[{}<\x00-\x1f\x7f'
    free, word = length // 3, 12
    rest = length - free - word - 2
    character, in_sentence, in_word = f"[^{banned}]", f"[^{banned}.?。]", f"[^{banned}.?。 ]"
    ending = f"(?:{in_sentence}{{0,{rest}}}|{in_sentence}{{{rest}}}{in_word}{{1,{word}}})[.?。]?"
    return rf"^[A-Za-z\u00c0-\u1fff\u3040-\ud7a3](?:{character}{{{least},{free}}}|{character}{{{free}}}{ending})$"


def _grade(row: Schema, criterion: str) -> Schema:
    """One criterion's row, in which `met` has to point at a paragraph."""
    row = _with(row, criterion={"enum": [criterion]})
    paragraphs, grades = row["properties"]["paragraphs"], row["properties"]["grade"]["enum"]
    nowhere = _with(
        row,
        paragraphs={**paragraphs, "minItems": 0, "maxItems": 0},
        grade={"enum": [grade for grade in grades if grade != "met"]},
    )
    return {"anyOf": [_with(row, paragraphs={**paragraphs, "minItems": 1}), nowhere]}


def _extracts(item: Schema, sentences: dict[str, list[str]], least: int, most: int) -> Schema:
    """Each item is a sentence that cites its own passage. The passages are dealt among the items, so none repeats."""
    options = [
        _with(item, text=_one_of(texts), passages=_rows([{"enum": [id]}], least=1)) for id, texts in sentences.items()
    ]
    return _rows([{"anyOf": options[first::most]} for first in range(min(most, len(options)))], least)


def _one_of(texts: list[str]) -> Schema:
    return {"enum": texts, "maxLength": max(map(len, texts))}


def _rows(rows: list[Schema], least: int) -> Schema:
    return {"type": "array", "prefixItems": rows, "minItems": min(least, len(rows)), "maxItems": len(rows)}


def _with(node: Schema, /, **fields: Schema | None) -> Schema:
    return {**node, "properties": node["properties"] | fields}


def _most_tokens(node: Schema, a_character: float) -> float:
    if "anyOf" in node:
        return max(_most_tokens(option, a_character) for option in node["anyOf"])
    if "properties" in node:
        fields = node["properties"].items()
        return sum((len(name) + 6) * _TOKENS_A_SYMBOL + _most_tokens(field, a_character) for name, field in fields)
    if "maxItems" in node:
        items = node.get("prefixItems") or [node["items"]] * node["maxItems"]
        return 1 + sum(1 + _most_tokens(item, a_character) for item in items)
    if "maxLength" in node:
        return 1 + node["maxLength"] * a_character
    return max(len(json.dumps(value)) for value in node.get("enum", [node.get("maximum", False)]))
