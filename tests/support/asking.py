"""Calls `Models.ask` as a node does, with a small schema and a prompt whose evidence can be trimmed."""

import asyncio
import itertools

from pydantic import BaseModel, Field

from deepthink.domain.notices import Stopped
from deepthink.domain.settings import Settings
from deepthink.models import Models
from deepthink.models.request import Log, Prompt, Request
from deepthink.reports.wording import say
from deepthink.storage.vault import Vault

KEY = "sk-test-0123456789abcdef"
GOOD = {"answer": "yes", "reasons": ["because"]}


class Verdict(BaseModel):
    """This docstring is never sent."""

    answer: str
    reasons: list[str] = Field(max_length=3)


def prompt_with(lines):
    def prompt(share):
        evidence = "".join(f"Fact {n} is that the sky was blue on that day.\n" for n in range(int(lines * share)))
        return Prompt("Judge with care.", f"QUESTION\n{evidence}POSITION")

    return prompt


class Asker:
    def __init__(self, folder, url, supplied=None):
        self.folder, self.url, self.supplied = folder, url, supplied or {}
        self.keys = {"OPENAI_API_KEY": KEY}
        self._steps = itertools.count(1)
        self._runner = asyncio.Runner()
        self.restart()

    def close(self):
        self._runner.close()

    def restart(self):
        """As in a new process: only the run folder is left."""
        self.models = Models(supplied=self.supplied, vault=Vault(self.folder))
        self.log = Log()

    def settings(self, **values):
        return Settings(**{"base_url": self.url, **values})

    async def aask(self, role="frame", *, step=None, lines=3, schema=Verdict, review=None, spent=(), **settings):
        step = step or f"{role}-{next(self._steps)}"
        request = Request(role, 1, step, schema, prompt_with(lines), review or (lambda _: None))
        return await self.models.ask(request, self.settings(**settings), self.keys, spent, self.log)

    def run(self, awaitable):
        async def wait():
            return await awaitable

        return self._runner.run(wait())

    def ask(self, *args, **kwargs):
        return self.run(self.aask(*args, **kwargs))

    def together(self, count, *args, **kwargs):
        async def gather():
            return await asyncio.gather(*(self.aask(*args, **kwargs) for _ in range(count)), return_exceptions=True)

        return self.run(gather())

    def window(self, **settings):
        return self.run(self.models.window("frame", self.settings(**settings), self.keys))

    def stop(self, *args, **kwargs):
        """The kind, code and English line of the stop that asking must end in."""
        try:
            reply = self.ask(*args, **kwargs)
        except Stopped as stopped:
            cause = stopped.stop["cause"]
            assert say(cause, "ja") != say(cause, "en")
            assert KEY not in repr(stopped)
            return stopped.stop["kind"], cause["code"].removeprefix("models."), say(cause, "en")
        raise AssertionError(f"expected a stop, got {reply!r}")

    @property
    def warnings(self):
        return [notice["code"].removeprefix("models.") for notice in self.log.notices]
