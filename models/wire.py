"""One request to a chat model, and what came back."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from openai import ContentFilterFinishReasonError, LengthFinishReasonError

from ..domain.text import storable
from .request import Prompt

Ending = Literal["whole", "cut_off", "refusal", "filtered"]

_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "cut_off"),
    **dict.fromkeys(("incomplete", "error", "abort"), "cut_off"),
    **dict.fromkeys(("content_filter", "content_filtered", "safety", "recitation", "guardrail_intervened"), "filtered"),
    "refusal": "refusal",
}


@dataclass(frozen=True)
class Manner:
    """How a model takes a request."""

    schema: Literal["response_format", "structured_output", "prompt"]
    effort: bool = True
    responses_api: bool = False  # where its name does not show that it needs it


class Answer(NamedTuple):
    text: str
    ending: Ending
    input_tokens: int = 0  # 0 where the server does not count
    cached_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0


def bound(chat: BaseChatModel, manner: Manner, name: str, schema: dict[str, Any], effort: str | None) -> Runnable:
    """The model, held to the schema. Raises NotImplementedError if it has no way to be."""
    changes = {"reasoning_effort": effort if manner.effort else None, "use_responses_api": manner.responses_api}
    if changes := {field: value for field, value in changes.items() if value}:
        chat = chat.model_copy(update=changes)
    if manner.schema == "prompt":
        return chat
    if manner.schema == "response_format":
        json_schema = {"name": name, "strict": True, "schema": schema}
        return chat.bind(response_format={"type": "json_schema", "json_schema": json_schema})
    titled = {"title": name, "description": "The reply.", **schema}
    for options in ({"method": "json_schema"}, {}):
        try:
            return chat.with_structured_output(titled, include_raw=True, **options)
        except (TypeError, ValueError):
            continue
    raise NotImplementedError


async def send(model: Runnable, prompt: Prompt, name: str) -> Answer:
    messages = [SystemMessage(storable(prompt.system)), HumanMessage(storable(prompt.user))]
    config = _unstreamed(name)
    ambient = var_child_runnable_config.set(config)  # a bound model merges the ambient callbacks back in
    try:
        result = await model.ainvoke(messages, config)
    except LengthFinishReasonError as error:
        return _unfinished("cut_off", error)
    except ContentFilterFinishReasonError as error:
        return _unfinished("filtered", error)
    finally:
        var_child_runnable_config.reset(ambient)
    if isinstance(result, AIMessage):
        return _answer(result, result.text)
    raw, parsed = result["raw"], result["parsed"]
    # The text comes before LangChain's reading of it, which completes JSON that broke off.
    use_parsed = parsed is not None and (raw.tool_calls or not raw.text)
    return _answer(raw, json.dumps(parsed, ensure_ascii=False) if use_parsed else raw.text)


def _unstreamed(name: str) -> RunnableConfig:
    """The caller's callbacks without those that would stream the call and show its JSON to a chat client."""
    callbacks = ensure_config().get("callbacks")
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in [handler for handler in callbacks.handlers if hasattr(handler, "tap_output_aiter")]:
            callbacks.remove_handler(handler)
    return {"callbacks": callbacks, "run_name": name, "tags": ["nostream"]}


def _answer(message: AIMessage, text: str) -> Answer:
    reasons = (str(message.response_metadata.get(key)).lower() for key in _REASON_KEYS)
    ending = _ENDINGS.get(next((reason for reason in reasons if reason in _ENDINGS), ""), "whole")
    if refusal := message.additional_kwargs.get("refusal"):
        text, ending = str(refusal), "refusal"
    usage: Any = message.usage_metadata or {}
    return Answer(
        storable(text),
        ending,
        usage.get("input_tokens", 0),
        usage.get("input_token_details", {}).get("cache_read") or 0,
        usage.get("output_tokens", 0),
        usage.get("output_token_details", {}).get("reasoning") or 0,
    )


def _unfinished(ending: Ending, error: Exception) -> Answer:
    """The SDK raises on such a reply, which is billed all the same."""
    response = getattr(error, "response", None)
    usage = (response.json().get("usage") if response is not None else None) or {}
    return Answer(
        "",
        ending,
        usage.get("prompt_tokens") or 0,
        (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        usage.get("completion_tokens") or 0,
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0,
    )
