"""What the user said at the gate. A doubtful answer is never an approval, and nothing that they typed is dropped."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .notices import Notice, notice
from .rubric_text import RubricError, read_rubric
from .state import Rubric
from .text import storable

MAX_ANSWER_CHARS = 100_000
_MAX_WRAPPINGS = 5  # a JSON string around a list around a reply around its arguments
_MAX_CHOICE_CHARS = 80

Action = Literal["approve", "adjust", "explore"]

_YES = (
    r"(?:yes|yeah|yep|y|okay|ok|sure|true|approved?|i approve|accept(?:ed)?|agreed?|lgtm|go ahead|go on|go|proceed"
    r"|continue|(?:looks|sounds|all) (?:good|fine|great)(?: to me)?|(?:that s |it s )?fine|no changes?(?: needed)?|👍"
    r"|はい|ええ|承認(?:します)?|了解(?:しました)?|了承|オーケー|問題(?:ない|なし|ありません)|(?:この(?:まま|内容で)|[こそ]れで)?"
    r"(?:進めて(?:ください|下さい)?|進める|続行|お願いします|ok|(?<=で)(?:いい|良い|よい)))(?:です)?"
)
_POLITE = r"(?:please|thanks|thank you|ありがとう(?:ございます)?|よろしく|で|です)"
_CHOICES: dict[Action, re.Pattern[str]] = {
    "approve": re.compile(rf"(?:{_POLITE} ?)?(?:(?:option )?a(?![a-z])|{_YES})(?: ?(?:{_YES}|{_POLITE})){{0,4}}"),
    "adjust": re.compile(rf"(?:(?:option )?b|adjust|edit|change|修正|調整|変更)(?: ?{_POLITE})?"),
    "explore": re.compile(
        rf"(?:(?:option )?c|explore(?: more)?|more|追加探索|探索|追加調査|もっと調べて)(?: ?{_POLITE})?"
    ),
}
_NO = re.compile(
    r"no|n|nope|no thanks|false|null|none|cancel|stop|quit|q|reject|いいえ|いや|だめ|ダメ|却下|中止|キャンセル"
)
_UNDECIDED = re.compile(r"wait|help|maybe|hm+|not sure|いいです|結構です|大丈夫です|待って|わからない")
# A letter is a choice only when a mark sets it apart: "C++", "C:\data" and "A cost criterion" are words.
_CHOICE_THEN_WORDS = re.compile(
    r"[(（\[]?(?P<choice>[bcｂｃ]|adjust|explore(?: more)?|修正|調整|追加探索|追加調査)"
    r"(?:\s?[:：](?![\\/])|[)）\]．。\n]|\.\s|\s[-–—]\s|\s(?!言語)(?=[ァ-ヺ一-鿿]))\s*(?P<words>.+)",
    re.IGNORECASE | re.DOTALL,
)
_RUBRIC_FILE = re.compile(r"\ufeff?\s*# .*\n\s*## (?:Goal|この熟考のゴール)\s")  # pasted whole


@dataclass(frozen=True)
class Answer:
    action: Action
    text: str = ""
    rubric: Rubric | None = None  # the user's own, to be taken exactly
    approve: bool = False  # apply the words and start, without showing the result first


def read_answer(value: object) -> Answer | Notice:
    """The answer, or why the user is asked again."""
    try:
        return _read(value, _MAX_WRAPPINGS)
    except RubricError as error:
        return error.notice


def _read(value: object, wrappings: int) -> Answer | Notice:
    if value is True:
        return Answer("approve")
    if value is False:
        return notice("answer.declined")
    if value is None:
        return notice("answer.empty")
    if wrappings and isinstance(value, str):
        return _read_string(value, wrappings - 1)
    if wrappings and isinstance(value, list | tuple) and len(value) == 1:
        return _read(value[0], wrappings - 1)
    if isinstance(value, Mapping):
        if "type" in value and value.keys() <= {"type", "args"}:
            return _read_inbox(value["type"], value.get("args"))
        return _read_fields({"rubric": value} if "criteria" in value else value)
    return notice("answer.unreadable")


def _read_string(value: str, wrappings: int) -> Answer | Notice:
    if len(value) <= MAX_ANSWER_CHARS and (text := _clean(value)).startswith(("{", "[", '"')):
        try:
            return _read(json.loads(text), wrappings)
        except (ValueError, RecursionError):
            if re.match(r"[\[\s]*[{\[]\s*(?:[\"'“{\[]|\w+:)", text[:80]):
                return notice("answer.broken_json")
    return _read_fields({"rubric" if _RUBRIC_FILE.match(value) else "text": value})


def _read_inbox(kind: object, args: object) -> Answer | Notice:
    if kind == "accept":  # a mapping here is our own request, echoed
        return _read_fields({"action": "approve", "text": None if isinstance(args, Mapping) else args})
    if kind == "response":
        return _read_fields({"text": args})
    if kind == "edit" and isinstance(args, Mapping) and isinstance(edited := args.get("args", args), Mapping):
        return _read_fields({"action": "adjust", **edited})
    return notice("answer.declined" if kind == "ignore" else "answer.unreadable")


def _read_fields(fields: Mapping[object, object]) -> Answer | Notice:
    for name in fields:
        if name not in ("action", "text", "rubric", "approve"):
            return notice("answer.unknown_field", name=ascii(name)[:40])
    named, text, approve = fields.get("action"), fields.get("text"), fields.get("approve")
    approve = {"true": True, "false": False}.get(approve.lower(), approve) if isinstance(approve, str) else approve
    if not (isinstance(named, str | None) and isinstance(text, str | None) and isinstance(approve, bool | None)):
        return notice("answer.unreadable")
    if len(text or "") > MAX_ANSWER_CHARS:
        return notice("answer.too_long", limit=f"{MAX_ANSWER_CHARS:,}")
    action, text, edited = _choice(named or ""), _clean(text or ""), fields.get("rubric")
    if named and not action:
        return notice("answer.unreadable")
    if action in (None, "approve"):
        meant, text = _read_words(text)
        action = meant or action or ("approve" if approve else None)
    if edited is not None and not (edited == "" and text):
        action = "explore" if action == "explore" else "adjust"
        return _checked(Answer(action, text, read_rubric(edited), bool(approve) and action == "adjust"))
    if action == "approve":
        return notice("answer.declined") if approve is False else Answer("approve")
    if action is None:
        return notice("answer.empty" if approve is None else "answer.declined")
    return _checked(Answer(action, text, None, bool(approve) and action == "adjust"))


def _checked(answer: Answer) -> Answer | Notice:
    """Refuses words that give a model nothing to act on."""
    if answer.rubric and answer.action == "adjust":
        return answer
    if not answer.text:
        return notice("answer.adjust_what" if answer.action == "adjust" else "answer.explore_what")
    if len(answer.text) <= _MAX_CHOICE_CHARS and _NO.fullmatch(_bare(answer.text)):
        return notice("answer.declined")
    if _UNDECIDED.fullmatch(answer.text.rstrip(".!?。！？").lower()):
        return notice("answer.unreadable")
    if not any(map(str.isalpha, answer.text)) or (answer.action == "adjust" and _choice(answer.text.rstrip("?？.…"))):
        return notice("answer.unreadable")
    return answer


def _read_words(text: str) -> tuple[Action | None, str]:
    if not text:
        return None, ""
    if action := _choice(text):
        return action, ""
    if (found := _CHOICE_THEN_WORDS.fullmatch(text)) and (action := _choice(found["choice"])):
        return action, found["words"]
    return "explore" if re.match(r"explore (?:more|further)\b", text, re.IGNORECASE) else "adjust", text


def _choice(text: str) -> Action | None:
    """The choice that the text makes, if it says nothing else."""
    bare = _bare(text) if len(text) <= _MAX_CHOICE_CHARS else ""
    return next((action for action, pattern in _CHOICES.items() if pattern.fullmatch(bare)), None)


def _bare(text: str) -> str:
    """Without punctuation, except what shows doubt: a question mark or trailing dots."""
    text = unicodedata.normalize("NFKC", text).lower().replace("..", "?")
    return re.sub(r"[\s.,!:;()\[\]\"'’“”「」、。*—–-]+", " ", text).strip()


def _clean(text: str) -> str:
    return storable(text).strip().strip("\ufeff\u200b").strip()
