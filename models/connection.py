"""One model as a run knows it: its client, and what has been learned of it."""

import re
from dataclasses import dataclass
from typing import get_args

from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from ..domain.settings import Reasoning, Role, Settings
from ..sources.detached import detached
from .clients import clients, without_retries
from .fitting import Window
from .ollama import OllamaChat
from .probing import Probe, Served
from .targets import OPENAI_COMPATIBLE, Target, check
from .wire import Manner

ASSUMED_WINDOW = 128_000  # until the server says otherwise
_REASONERS = re.compile(r"(openai/)?(o[134]|gpt-5|gpt-oss)\b(?!.*chat)")


@dataclass
class Connection:
    target: Target
    chat: BaseChatModel
    window: Window
    efforts: list[str]  # lowest first
    manner: Manner
    calls_at_once: int | None  # unless the user says
    settled: bool  # false if the server was down when asked, so that it is asked again

    def effort(self, role: Role, settings: Settings) -> str | None:
        if not self.efforts:
            return None
        if role == "solo":
            return self.efforts[-1]
        wanted = settings.scale.thinking if role in ("deliberate", "synthesize", "gate") else settings.scale.gathering
        levels = get_args(Reasoning)
        allowed = [level for level in levels[: levels.index(wanted) + 1] if level in self.efforts]
        return allowed[-1] if allowed else None


async def connect(target: Target, supplied: BaseChatModel | None, settings: Settings) -> Connection:
    shared = await clients()

    def prepare() -> BaseChatModel:
        if supplied is not None:
            return without_retries(supplied)
        check(target)
        return shared.chat(target)

    chat = await detached(prepare, None)  # it may be a long download, which Ctrl-C must not wait for
    profiled = (chat.profile or {}).get("max_input_tokens")
    served, settled = Served(), True
    if target.url and target.provider in OPENAI_COMPATIBLE and (not target.hosted or "openrouter" in target.server):
        probe = Probe(shared.http, target)
        wanted = settings.context_window if supplied is None else None
        well_known = bool(profiled) and target.provider != "ollama"
        served = await probe.served(well_known=well_known, wanted=wanted, load_seconds=settings.timeout)
        settled = probe.answered
        if served.ollama and served.window and supplied is None:
            chat = OllamaChat(
                model=target.model,
                window=served.window,
                small=served.small,
                root=probe.root,
                headers=probe.headers,
                http=shared.http,
            )
    window = min(filter(None, (settings.context_window, served.window or profiled)), default=ASSUMED_WINDOW)
    like_openai = isinstance(chat, BaseChatOpenAI | OllamaChat) or target.provider == "local"
    return Connection(
        target=target,
        chat=chat,
        window=Window(window),
        efforts=_efforts(chat, target),
        manner=Manner(schema="response_format" if like_openai else "structured_output"),
        calls_at_once=1 if served.ollama or target.provider == "local" else None,
        settled=settled,
    )


def _efforts(chat: BaseChatModel, target: Target) -> list[str]:
    """None for a model that takes no effort, or on which the user has set one."""
    if getattr(chat, "reasoning_effort", "absent") is not None or getattr(chat, "reasoning", None):
        return []
    if levels := (chat.profile or {}).get("reasoning_effort_levels"):
        return list(levels)
    return ["low", "medium", "high"] if isinstance(chat, ChatOpenAI) and _REASONERS.match(target.model) else []
