"""The engine as a LangChain chat model."""

import asyncio
import re
import threading
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult

from .engine import Engine
from .grammar import LATIN_TOKENS_A_CHARACTER, Room, tightened
from .offers import question_in

_TEMPLATE_TOKENS = 64  # what a chat template adds
_SHORTEST_REPLY = 512
_NOT_LATIN = re.compile(r"[^\W\x00-\u036f]")


class LocalChat(BaseChatModel):
    engine: Engine

    @property
    def _llm_type(self) -> str:
        return "local"

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        return self._complete(messages, kwargs.get("response_format"), threading.Event())

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        cancelled = threading.Event()
        try:
            return await asyncio.to_thread(self._complete, messages, kwargs.get("response_format"), cancelled)
        except asyncio.CancelledError:
            self.engine.cancel(cancelled)
            raise

    def _complete(self, messages: list[BaseMessage], response_format: Any, cancelled: threading.Event) -> ChatResult:
        if self.engine.small:
            messages = _with_reminder(messages)
        with self.engine.turn(cancelled):
            room = self._room(messages)
            schema = response_format and tightened(
                response_format["json_schema"]["schema"], messages[-1].text, room, small=self.engine.small
            )
            answer = self.engine.ask(
                "complete", messages=convert_to_openai_messages(messages), schema=schema, max_tokens=room.tokens
            )
        read, written = answer["input_tokens"], answer["output_tokens"]
        message = AIMessage(
            answer["text"],
            response_metadata={"finish_reason": answer["finish_reason"], "model_name": self.engine.source},
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _room(self, messages: list[BaseMessage]) -> Room:
        """What the prompt leaves for the reply, which is likely to be in the script of the question or instructions."""
        *instructions, last = (message.text for message in messages)
        letters = "".join(_NOT_LATIN.findall("".join([*instructions, question_in(last)])))
        in_letters, *counts = self.engine.ask("count", texts=[letters, *instructions, last])
        tokens = self.engine.window - sum(counts) - _TEMPLATE_TOKENS
        if tokens < _SHORTEST_REPLY:
            raise ContextOverflowError(
                f"the prompt has {sum(counts)} tokens; the context length is {self.engine.window}"
            )
        return Room(tokens, max(LATIN_TOKENS_A_CHARACTER, in_letters / max(1, len(letters))))


def _with_reminder(messages: list[BaseMessage]) -> list[BaseMessage]:
    """A small model writes about whatever it read last."""
    *earlier, last = messages
    if not (question := question_in(last.text)):
        return messages
    reminder = f"Write the JSON object now, in specific sentences about this question: {question}"
    return [*earlier, HumanMessage(f"{last.text}\n\n{reminder}")]
