"""From what a model wrote to a reply that fits its schema."""

import json
import re
from functools import reduce
from operator import getitem
from typing import Any

from pydantic import ValidationError

from ..domain.text import storable
from .request import Reply

_MOST_STARTS = 50
_ERRORS_SHOWN = 6
_OBJECT_START = re.compile(r'\{\s*["}]')
_THOUGHT_START = re.compile(r"\s*(<(think|thinking|reasoning)>|\[THINK\])", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</(think|thinking|reasoning)>|\[/THINK\]", re.IGNORECASE)
_DECODER = json.JSONDecoder(strict=False)


class Unreadable(Exception):
    """The message is shown to the model."""


def parse(text: str, schema: type[Reply], *, cut_lists: bool) -> Reply:
    replies: list[Reply] = []
    problem = Unreadable("it holds no JSON object")
    for found in _objects(without_thoughts(text)):
        try:
            replies.append(_validated(found, schema, cut_lists))
        except Unreadable as error:
            problem = error
    if not replies:
        raise problem
    if any(reply != replies[0] for reply in replies):
        raise Unreadable("it holds more than one answer")
    return replies[0]


def without_thoughts(text: str) -> str:
    """A draft inside a thought is not the answer. Some chat templates put the opening tag in the prompt."""
    end = _THOUGHT_END.search(text)
    if _THOUGHT_START.match(text):
        return text[end.end() :] if end else ""
    if end and not any(start < end.start() < stop for start, stop, _ in _spans(text)[0]):
        return text[end.end() :]
    return text


def _objects(text: str) -> list[Any]:
    spans, error = _spans(text)
    # After a break in the JSON, what still decodes may be a mere part of the answer, or a draft of it.
    if error:
        raise Unreadable(f"it is not valid JSON: {error}")
    return [value for _, _, value in spans]


def _spans(text: str) -> tuple[list[tuple[int, int, Any]], str | None]:
    """The JSON objects in the text up to the first broken one, and what is wrong with that."""
    spans: list[tuple[int, int, Any]] = []
    position = 0
    while len(spans) < _MOST_STARTS and (start := _OBJECT_START.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            spans.append((start.start(), position, _storable(value)))
        except (ValueError, RecursionError) as error:
            return spans, str(error)
    return spans, None


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def _validated(value: Any, schema: type[Reply], cut_lists: bool) -> Reply:
    while True:
        try:
            return schema.model_validate(value)
        except ValidationError as error:
            errors = error.errors(include_url=False, include_input=False)
        too_long = [error for error in errors if error["type"] == "too_long"]
        if not (cut_lists and too_long):
            shown = (f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in errors[:_ERRORS_SHOWN])
            raise Unreadable("; ".join(shown))
        for error in too_long:
            del reduce(getitem, error["loc"], value)[error.get("ctx", {})["max_length"] :]
