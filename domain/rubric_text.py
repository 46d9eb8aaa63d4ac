"""A user's own rubric: our rubric.md as they edited it, a plain list, or the same as data."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from .notices import UsageError, notice
from .replies import MAX_CRITERIA
from .rubric_lines import Line, label, read_lines, unescape, without_marker
from .state import Rubric
from .text import storable

MAX_RUBRIC_CHARS = 100_000

Scope = Literal["in_scope", "out_of_scope", "premises"]
_SCOPES: dict[Scope, str] = {
    "in_scope": "in|inscope|対象|対象範囲",
    "out_of_scope": "out|outofscope|対象外|範囲外",
    "premises": "premises?|constraints?|assumptions?|前提|前提条件|制約",
}
_SECTIONS = {
    "goal": "goals?|objective|この熟考のゴール|ゴール|目的",
    "scope": "scope(?:and)?(?:constraints)?|スコープ(?:と?制約)?",
    "criteria": "(?:success|acceptance)?criteri(?:a|on)|(?:充足|成功|評価)?基準",
}
_CHECK = "howtotell(?:thatitismet)?|howto(?:check|verify)|check|metwhen|(?:充足の)?判定(?:方法)?|確認方法"
_COLUMNS = {"id": "id|no|番号", "text": _SECTIONS["criteria"], "check": _CHECK}
_TITLE = re.compile(r"(?:criteria|rubric|checklist|requirements|基準|ルーブリック|リスト|要件|項目)$")
_ID = re.compile(r"\W*(?:[CcＣ]?\d{1,3}[a-z]?\W*|[CcＣ]\W+)?")
_LABELLED = re.compile(r"([^:：]{1,30})[:：](?:\*\*)?\s*(.*)", re.DOTALL)
_WRAP_BYTES = 60  # a shorter line was ended on purpose


class RubricError(UsageError):
    def __init__(self, code: str, message: str, **values: object) -> None:
        super().__init__(message)
        self.notice = notice(code, **values)


def parse_rubric(text: str) -> Rubric:
    _check_size(len(text))
    text, data = storable(text).lstrip("\ufeff"), None
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
    return read_rubric(data if isinstance(data, dict | list) else _Draft(read_lines(text)).as_data())


def read_rubric(value: object) -> Rubric:
    """From text, a list of criteria, or a mapping shaped like `Rubric`. Criteria are numbered afresh."""
    if isinstance(value, str):
        return parse_rubric(value)
    fields = value if isinstance(value, Mapping) else {"criteria": value}
    _check_fields(fields, Rubric.__annotations__)
    pairs = [pair for each in _list(fields.get("criteria")) if (pair := _criterion(each))[0]]
    if not pairs:
        raise RubricError("rubric.no_criteria", "The rubric has no criteria: list at least one, each on its own line.")
    if len(pairs) > MAX_CRITERIA:
        message = f"The rubric has {len(pairs)} criteria and the limit is {MAX_CRITERIA}: merge or drop some."
        raise RubricError("rubric.too_many", message, count=len(pairs), limit=MAX_CRITERIA)
    goal = _text(fields.get("goal"))
    scope = {name: list(filter(None, map(_text, _list(fields.get(name))))) for name in _SCOPES}
    _check_size(len(goal) + sum(len(text) for texts in (*pairs, *scope.values()) for text in texts))
    return {
        "goal": goal,
        "in_scope": scope["in_scope"],
        "out_of_scope": scope["out_of_scope"],
        "premises": scope["premises"],
        "criteria": [{"id": f"C{n}", "text": text, "check": check} for n, (text, check) in enumerate(pairs, 1)],
    }


def _check_size(characters: int) -> None:
    if characters > MAX_RUBRIC_CHARS:
        message = f"The rubric is longer than {MAX_RUBRIC_CHARS:,} characters: shorten it."
        raise RubricError("rubric.too_long", message, limit=f"{MAX_RUBRIC_CHARS:,}")


def _check_fields(given: Mapping[object, object], names: Mapping[str, object] | tuple[str, ...]) -> None:
    for name in given:
        if name not in names:
            shown, known = ascii(name)[:40], ", ".join(names)
            message = f"The rubric has an unknown field {shown}: use {known}."
            raise RubricError("rubric.unknown_field", message, name=shown, known=known)


def _criterion(value: object) -> tuple[str, str]:
    fields = value if isinstance(value, Mapping) else {"text": value}
    _check_fields(fields, ("id", "text", "check"))
    text, check = _text(fields.get("text")), _text(fields.get("check"))
    return (text, check) if text else (check, "")


def _list(value: object) -> list[object]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    _check_size(len(items))
    return items


def _text(value: object) -> str:
    if not isinstance(value, str | None):
        raise RubricError("rubric.not_text", "The rubric's goal, scope items and criteria must each be text.")
    _check_size(len(value or ""))
    return storable(value or "").strip()


def _named(text: str, names: Mapping[str, str] | Mapping[Scope, str]) -> str | None:
    words = label(text[:80])
    return next((name for name, pattern in names.items() if re.fullmatch(pattern, words)), None)


class _Draft:
    """Sorts lines into a rubric. Whatever is not plainly something else is a criterion, so that none is lost."""

    def __init__(self, lines: list[Line]) -> None:
        self.parts: dict[str, list[list[str]]] = {name: [] for name in ("goal", "criteria", *_SCOPES)}
        self.checks: dict[int, list[str]] = {}  # by the criterion's index
        self.section = "criteria"
        self.header: list[str] = []
        self.is_markdown = False  # in a plain list a backslash is a backslash
        self.open: list[str] = []  # the entry that a wrapped line would continue
        self.opener = self.last = Line("blank")
        filled = [line for line in lines if line.kind != "blank"]
        following = iter([*filled[1:], Line("blank")])
        for line in lines:
            if line.kind != "blank":
                self._take(line, next(following), line is filled[0])
            self.last = line

    def as_data(self) -> dict[str, object]:
        def join(pieces: list[str]) -> str:
            return unescape("".join(pieces)) if self.is_markdown else "".join(pieces)

        data: dict[str, object] = {name: list(map(join, self.parts[name])) for name in _SCOPES}
        data["goal"] = "\n".join(map(join, self.parts["goal"]))
        criteria = enumerate(self.parts["criteria"])
        data["criteria"] = [{"text": join(text), "check": join(self.checks.get(n, []))} for n, text in criteria]
        return data

    def _take(self, line: Line, following: Line, first: bool) -> None:
        if self.section == "goal" and not self.parts["goal"] and not re.match(r"[-#|] |[#＃]{2}", line.typed):
            self.open, self.opener = [line.typed], Line("text")  # it may well begin with ① or ・
            self.parts["goal"].append(self.open)
        elif line.kind == "row":
            self._row(line)
        elif self._heads(line, following, first):
            self.section = _named(line.text, _SECTIONS) or _named(line.text, _SCOPES) or "criteria"
            self.is_markdown |= line.kind == "heading" and self.section in ("goal", "scope")
            self.open, self.header = [], []
        elif line.text:
            self._entry(line)

    def _heads(self, line: Line, following: Line, first: bool) -> bool:
        """Whether the line only names what comes under it."""
        if line.kind == "item":
            return False
        decorated = line.kind == "heading" or line.text.endswith((":", "：", "**", "】"))
        if _named(line.text, _SECTIONS) or (decorated and _named(line.text, _SCOPES)):
            return decorated or first or following.kind in ("item", "row")
        if line.kind == "heading":
            empty = following.kind == "blank" or (following.kind == "heading" and following.depth <= line.depth)
            numbered = without_marker(line.text) != line.text and following.kind == "text"
            titles = first and (not empty or _TITLE.search(label(line.text)) or _named(following.text, _SECTIONS))
            return not numbered and bool(titles or not empty)
        if self.section != "criteria":
            return False
        introduces = line.text.endswith((":", "：", ":**")) or re.fullmatch(r"\*\*[^*]+\*\*|【[^】]+】", line.text)
        if following.kind in ("item", "row"):
            return bool(introduces or (first and _TITLE.search(label(line.text))))
        return bool(first and introduces and following.kind == "text" and not line.text.endswith("*"))

    def _row(self, line: Line) -> None:
        self.is_markdown, self.section, self.open = True, "criteria", []
        cells = line.cells
        names = [_named(cell, _COLUMNS) or ("id" if cell in ("#", "＃") else "") for cell in cells]
        numbered = cells and _is_id(cells[0]) and re.search(r"\d", cells[0])
        titled = "text" in names and ("check" in names or not self.header)
        if not numbered and (titled or (line.underlined and self.last.kind != "row")):
            self.header = names
            return
        fits = len(cells) == len(self.header) and "text" in self.header
        if fits and all(_is_id(cell) for cell, name in zip(cells, self.header, strict=True) if name == "id"):
            ordered = sorted(zip(self.header, cells, strict=True), key=lambda column: column[0] != "text")
            cells = [cell for name, cell in ordered if name != "id" and (name or not _is_id(cell))]
        elif cells and _is_id(cells[0]):
            cells = cells[1:]
        if cells := list(filter(None, cells)):
            self.checks[len(self.parts["criteria"])] = [" | ".join(cells[1:])]
            self.parts["criteria"].append([cells[0]])

    def _entry(self, line: Line) -> None:
        text, part = without_marker(line.text) if line.kind == "heading" else line.text, self.section
        labelled = _LABELLED.fullmatch(text)
        name = labelled and _named(labelled[1], {**_SCOPES, "goal": _SECTIONS["goal"], "check": _CHECK})
        criteria = self.parts["criteria"]
        if labelled and name == "check" and part == "criteria" and self.open and line.depth > self.opener.depth:
            self.open = self.checks.setdefault(len(criteria) - 1, [])
            self.open.append("\n" * bool(self.open) + labelled[2])
            return
        if labelled and name and name != "check" and part != "goal" and (part != "criteria" or not criteria):
            if part != "criteria" or line.kind == "text":
                part, text = name, labelled[2]
        elif self.open and self._continues(line):
            joint = "\n- " if line.kind == "item" else " " * (self.open[-1][-1:].isascii() or text[0].isascii())
            self.open.append(joint + text)
            return
        self.open, self.opener = [text], line
        self.parts["premises" if part == "scope" else part].append(self.open)

    def _continues(self, line: Line) -> bool:
        if line.kind == "heading" or self.opener.kind == "heading":
            return line.kind == "text"
        if line.depth > self.opener.depth:
            return line.kind == "text" or self.opener.text.endswith((":", "："))
        before = self.last.text
        if line.kind == "item" or not before or before.endswith(tuple(".!?。！？")):
            return False
        long = len(before.encode()) >= _WRAP_BYTES
        lower = line.text.split()[0].islower() and line.text[0].islower()
        if self.opener.kind == "item":
            return long or lower or before.endswith((",", "、"))
        return long and (before.endswith((",", "、")) or (lower and self.opener.text[0].isupper()))


def _is_id(cell: str) -> bool:
    return len(cell) < 20 and bool(_ID.fullmatch(cell))
