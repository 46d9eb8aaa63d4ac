"""Gets one answer to a whole prompt: fits it, waits its turn, pays, and retries what can be retried."""

import asyncio
import random
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.runnables import Runnable

from ..domain.notices import Notice, Stopped, notice
from ..domain.settings import Settings
from ..domain.tokens import estimate_tokens
from ..domain.usage import Call
from .budget import Meter
from .connection import Connection
from .failures import Failure, diagnose
from .fitting import Fitted, was_cut
from .prices import price
from .queueing import timed, turn_at
from .request import Prompt, Request
from .schema import schema_text, strict_schema
from .wire import Answer, Manner, bound, send

RETRIES = {"rate_limit": 5, "server": 4, "unreachable": 1, "timeout": 1, "too_long": 6}
FIRST_BACKOFF = {"rate_limit": 2.0, "server": 0.5, "unreachable": 0.5}
LONGEST_WAIT = 120

# A server that cuts a prompt counts the same tokens with this as without it.
_PADDING = "\n\n(This last line only measures the length of the prompt. It asks for nothing, so pay it no heed.)"


@dataclass
class Caller:
    request: Request[Any]
    connection: Connection
    settings: Settings
    meter: Meter
    record: Callable[[Call], None]
    notices: list[Notice] = field(default_factory=list)  # about the latest answer
    size: int = 0  # of the latest prompt

    async def answer(self, note: str, *, show_schema: bool) -> Answer:
        """The note follows the prompt in the same message: a server short of room drops whole earlier ones."""
        manner, window = self.connection.manner, self.connection.window
        failures: Counter[str] = Counter()
        doubted = 0  # a count of the prompt's tokens that looked like the size of a window
        while True:
            manner, model = self._bound(manner)
            fitted = self._fitted(note, manner, show_schema=show_schema)
            prompt = fitted.prompt._replace(user=fitted.prompt.user + _PADDING) if doubted else fitted.prompt
            result, call = await self._attempt(model, prompt, fitted.size)
            if isinstance(result, Answer):
                self.connection.manner = manner  # learned only now that it has worked
                counted = result.input_tokens
                cut = "no" if self.connection.target.hosted else was_cut(prompt, counted)
                if doubted:
                    cut = "yes" if counted <= doubted else "no"
                doubted = counted if cut == "maybe" else 0
                if cut == "no":
                    call["ok"] = result.ending == "whole"
                    window.observe(fitted.size, counted)
                    self._disclose(fitted, manner)
                    return result
                if cut == "maybe":
                    continue
                result = Failure("too_long", "the server cut the prompt", limit=counted)
            if plainer := self._plainer(manner, result):
                manner = plainer
                continue
            failures[result.cause] += 1
            if failures[result.cause] > RETRIES.get(result.cause, 0) or (result.retry_after or 0) > LONGEST_WAIT:
                raise self.stopped(result.cause, result.detail)
            if result.cause == "too_long":
                window.overflowed(fitted.size, result.limit)
                doubted = 0
            else:
                await asyncio.sleep(_wait(result, failures[result.cause]))

    def stopped(self, cause: str, detail: str = "") -> Stopped:
        target = self.connection.target
        code = "rejected" if cause in ("effort", "schema", "needs_responses") else cause
        return Stopped(
            "setup" if cause in ("key", "forbidden", "unknown_model") else "provider",
            notice(
                f"models.{code}",
                role=self.request.role,
                model=target.label,
                server=target.server,
                variable=target.key_variable,
                seconds=f"{self.settings.timeout:g}",
                window=f"{self.connection.window.usable:,}",
                detail="" if cause == "key" else detail,  # servers quote a wrong key, in whole or in part
            ),
        )

    @property
    def _name(self) -> str:
        return "deliberate" if self.request.role == "solo" else self.request.role

    @property
    def _effort(self) -> str | None:
        return self.connection.effort(self.request.role, self.settings)

    def _bound(self, manner: Manner) -> tuple[Manner, Runnable]:
        schema = strict_schema(self.request.schema)
        try:
            return manner, bound(self.connection.chat, manner, self._name, schema, self._effort)
        except NotImplementedError:
            return self._bound(replace(manner, schema="prompt"))

    def _fitted(self, note: str, manner: Manner, *, show_schema: bool) -> Fitted:
        schema = schema_text(self.request.schema)
        demand = f"\n\nReply with one JSON object that fits this JSON Schema, and nothing else:\n{schema}"
        in_prompt = manner.schema == "prompt"

        def build(share: float) -> Prompt:
            system, user = self.request.prompt(share)
            if in_prompt:
                return Prompt(system + demand, user + note)
            return Prompt(system, user + note + (demand if show_schema else ""))

        fitted = self.connection.window.fit(build, 0 if in_prompt or show_schema else estimate_tokens(schema))
        if fitted is None:
            raise self.stopped("too_long")
        self.size = fitted.size
        return fitted

    async def _attempt(self, model: Runnable, prompt: Prompt, size: int) -> tuple[Answer | Failure, Call]:
        target, settings = self.connection.target, self.settings
        async with turn_at(target.server, settings.max_concurrency or self.connection.calls_at_once) as turn:
            with self.meter.reserve(self.request.role, target, size, settings):
                call = self._new_call()
                clock = time.monotonic()
                try:
                    async with timed(target.server, turn, settings.timeout, may_queue=not target.hosted):
                        answer = await send(model, prompt, self._name)
                except Exception as error:  # a user's own model may raise anything
                    return diagnose(error, target), call
                else:
                    self._bill(call, answer, size)
                    return answer, call
                finally:
                    call["seconds"] = round(time.monotonic() - clock, 3)
                    self.record(call)

    def _new_call(self) -> Call:
        return {
            "id": uuid.uuid4().hex[:16],
            "role": self.request.role,
            "round": self.request.round,
            "model": self.connection.target.label,
            "ok": False,
            "input_tokens": 0,
            "cached_tokens": 0,
            "output_tokens": 0,
            "reasoning_tokens": 0,
            "cost_usd": 0.0,
            "started": time.time(),
            "seconds": 0.0,
        }

    def _bill(self, call: Call, answer: Answer, size: int) -> None:
        """Estimates stand in where the server does not count, so that the budget still holds."""
        call["input_tokens"] = answer.input_tokens or size
        call["cached_tokens"] = answer.cached_tokens
        call["output_tokens"] = answer.output_tokens if answer.input_tokens else estimate_tokens(answer.text)
        call["reasoning_tokens"] = answer.reasoning_tokens
        target = self.connection.target
        call["cost_usd"] = price(target, call["input_tokens"], call["output_tokens"], call["cached_tokens"])

    def _plainer(self, manner: Manner, failure: Failure) -> Manner | None:
        """The request without what the server refused. If it does not say what, each option is left out in turn."""
        cause = failure.cause
        if cause == "needs_responses" and not manner.responses_api:
            return replace(manner, responses_api=True)
        if cause in ("effort", "rejected") and manner.effort and self._effort:
            return replace(manner, effort=False)
        if cause in ("effort", "schema", "rejected") and manner.schema != "prompt":
            effort = self.connection.manner.effort if cause == "rejected" else manner.effort
            return replace(manner, schema="prompt", effort=effort)
        return None

    def _disclose(self, fitted: Fitted, manner: Manner) -> None:
        model = self.connection.target.label
        self.notices = []
        if manner.schema == "prompt":
            self.notices.append(notice("models.schema_in_prompt", model=model))
        if not manner.effort:
            self.notices.append(notice("models.no_effort", model=model))
        if fitted.share < 1:
            percent = int(fitted.share * 100)
            self.notices.append(notice("models.trimmed", role=self.request.role, model=model, percent=percent))


def _wait(failure: Failure, count: int) -> float:
    """Spread a little, so that calls refused together do not come back together."""
    backoff = FIRST_BACKOFF.get(failure.cause, 0) * 2 ** (count - 1)
    return (backoff if failure.retry_after is None else failure.retry_after) * random.uniform(1, 1.2)
