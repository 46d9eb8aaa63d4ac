"""A run's models: what the nodes call."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ..domain.notices import Stopped, UsageError, notice
from ..domain.settings import Role, Settings
from ..domain.usage import Call, Estimate
from ..storage.vault import Vault
from .budget import Meter
from .journal import Journal
from .prices import price
from .request import Log, Reply, Request
from .schema import schema_text
from .targets import Target, describe, resolve

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from .connection import Connection


class Models:
    """One for each run in a process. Settings and keys come with every call, since a resume may replace them."""

    def __init__(self, *, supplied: "Mapping[Role, BaseChatModel]", vault: Vault) -> None:
        self._supplied = supplied
        self._vault = vault
        self.meter = Meter()
        self._connections: dict[object, Connection] = {}

    async def window(self, role: Role, settings: Settings, keys: Mapping[str, str]) -> int:
        """In tokens, prompt and reply together. Raises Stopped if the model cannot be had."""
        return (await self._connection(role, settings, keys)).window.usable

    def estimate(
        self, role: Role, settings: Settings, keys: Mapping[str, str], input_tokens: int, output_tokens: int
    ) -> Estimate:
        cost = price(self._target(role, settings, keys), input_tokens, output_tokens)
        return {"tokens": input_tokens + output_tokens, "cost_usd": cost}

    async def ask(
        self, request: Request[Reply], settings: Settings, keys: Mapping[str, str], spent: Sequence[Call], log: Log
    ) -> Reply:
        """Raises Stopped. Every attempt is in the log by then."""
        journal = Journal(self._vault, request.step, schema_text(request.schema), request.prompt(1.0))
        entry = await journal.read()
        log.calls.extend(entry.calls)
        self.meter.add([*spent, *entry.calls])

        def record(call: Call) -> None:
            entry.calls.append(call)
            log.calls.append(call)
            self.meter.add([call])

        if entry.reply is None:
            connection = await self._connection(request.role, settings, keys)
            from .calling import Caller
            from .repairing import settle

            await settle(Caller(request, connection, settings, self.meter, record), entry, journal)
        log.notices.extend(warning for warning in entry.notices if warning not in log.notices)
        return request.schema.model_validate(entry.reply)

    def _target(self, role: Role, settings: Settings, keys: Mapping[str, str]) -> Target:
        chat = self._supplied.get(role)
        return resolve(settings.model_for(role), settings, keys) if chat is None else describe(chat)

    async def _connection(self, role: Role, settings: Settings, keys: Mapping[str, str]) -> "Connection":
        target, chat = self._target(role, settings, keys), self._supplied.get(role)
        identity = (asyncio.get_running_loop(), target, id(chat), settings.context_window)
        known = self._connections.get(identity)
        if known and known.settled:
            return known
        await asyncio.to_thread(_load_libraries)
        from .connection import connect
        from .failures import one_line

        try:
            made = await connect(target, chat, settings)
        except Exception as error:  # a download or a provider's package may raise anything
            cause = notice("models.unavailable", role=role, model=target.label, detail=one_line(str(error), target))
            raise Stopped("setup" if isinstance(error, UsageError) else "provider", cause) from None
        if self._connections.get(identity) is known:  # else a parallel call was quicker
            self._connections[identity] = made
        return self._connections[identity]


@cache
def _load_libraries() -> None:
    """They take a second to import, which neither a command that calls no model nor an event loop should pay."""
    import_module("genai_prices.data")  # first, since compiling it briefly takes much memory
    import_module(".repairing", __package__)
    import_module("openai.resources.chat")
