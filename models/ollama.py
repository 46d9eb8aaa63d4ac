"""Ollama by its own API. Its OpenAI route cannot set the window, and cuts a prompt that overflows it unasked."""

import json
from typing import Any

import httpx2
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from .fitting import LONGEST_REPLY
from .local.grammar import LATIN_TOKENS_A_CHARACTER, Room, tightened


class OllamaChat(BaseChatModel):
    model: str
    window: int
    small: bool  # left to itself, such a model fills the window with every reply
    root: str = Field(repr=False)
    headers: dict[str, str] = Field(repr=False, exclude=True)
    http: httpx2.AsyncClient = Field(exclude=True)

    @property
    def _llm_type(self) -> str:
        return "ollama"

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise NotImplementedError("OllamaChat is async only")

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        request = {
            "model": self.model,
            "messages": [{"role": "system" if m.type == "system" else "user", "content": m.text} for m in messages],
            "options": {"num_ctx": self.window, "num_predict": LONGEST_REPLY},
            "stream": False,
            "truncate": False,  # refuse a prompt that is too long
            "shift": False,  # and do not forget its start to make room for the reply
        }
        if response_format := kwargs.get("response_format"):
            schema = response_format["json_schema"]["schema"]
            request["format"] = _short(schema, messages[-1].text, self.window) if self.small else schema
        response = await self.http.post(f"{self.root}/api/chat", json=request, headers=self.headers)
        body = response.raise_for_status().json()
        read, written = body.get("prompt_eval_count", 0), body.get("eval_count", 0)
        message = AIMessage(
            body["message"]["content"],
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
            response_metadata={"finish_reason": body.get("done_reason") if body.get("done") else "length"},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


def _short(schema: dict[str, Any], prompt: str, window: int) -> Any:
    """The grammar of a small `local:` model, less its patterns, which are written for that engine."""
    grammar = json.dumps(tightened(schema, prompt, Room(window // 4, LATIN_TOKENS_A_CHARACTER), small=True))
    return json.loads(grammar, object_hook=_without_pattern)


def _without_pattern(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if not (key == "pattern" and isinstance(value, str))}
