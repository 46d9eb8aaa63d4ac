"""The scripted model and web, which can run in a process of their own so that their CPU and memory are not counted."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, cycle, islice
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import Any

from support.model import Hang, ModelRequest, ModelServer
from support.web import WebServer

from .counts import Sent
from .pages import PAGE_WORDS, Page, cut, read_corpus
from .script import EXPLORERS, Script

_FEWEST_PAGES = 40
_SIDE_BY_SIDE = {"explore": EXPLORERS, "deliberate": 3}
_PATIENCE = 30


class Stage:
    def __init__(self, corpus: Sequence[Page]) -> None:
        self._corpus, self._stack = corpus, ExitStack()
        self._model, self._web = self._stack.enter_context(ModelServer()), self._stack.enter_context(WebServer())
        self._size, self._pages = 0, []
        self._held = threading.Semaphore(0)

    def settings(self) -> dict[str, Any]:
        return {"base_url": self._model.url, **self._web.settings}

    def set(self, *, size: int = 1, rounds: int = 1, seconds: float = 0, hold: Sequence[int] = ()) -> None:
        """Begins a measurement, on pages `size` times the usual length. The calls numbered in `hold` get no answer."""
        if size != self._size:
            self._publish(size)
        script = Script(self._pages, rounds)
        self._web.results = lambda query: [f"/articles/{page}" for page in script.results[query]]
        self._model.reply = self._paced(script, seconds, hold)
        self._model.requests.clear()
        self._web.fetched.clear()

    def wait_for_held_call(self) -> None:
        if not self._held.acquire(timeout=10 * _PATIENCE):
            raise TimeoutError("The run did not reach the call that was to be held.")

    def sent(self) -> list[Sent]:
        """The calls that were answered."""
        answered = (each for each in self._model.requests if each.status)
        return [Sent(each.role, each.prompt, each.input_tokens, each.started, each.finished) for each in answered]

    def pages_read(self) -> int:
        return len(self._web.fetched)

    def close(self) -> None:
        self._stack.close()

    def _publish(self, size: int) -> None:
        words = sum(len(document.text.split()) for document in self._corpus)
        pages = max(_FEWEST_PAGES, words // (PAGE_WORDS * size))
        self._size, self._pages = size, list(islice(cut(cycle(self._corpus), PAGE_WORDS * size), pages))
        for number, page in enumerate(self._pages):
            self._web.add_page(f"/articles/{number}", page.html(), snippet=page.paragraphs[0].text[:160])

    def _paced(self, script: Script, seconds: float, hold: Sequence[int]) -> Callable[[ModelRequest], Any]:
        # An instant model answers calls that run side by side only when all have come, so that the chain is the
        # product's and not an accident of timing. If they never do, the wait runs out and the chain shows it.
        meetings = {role: threading.Barrier(calls) for role, calls in _SIDE_BY_SIDE.items()}
        numbers = count(1)

        def reply(request: ModelRequest) -> Any:
            if next(numbers) in hold:
                self._held.release()
                return Hang()
            written = script(request)
            if request.role in meetings and not seconds and not hold:
                with suppress(threading.BrokenBarrierError):
                    meetings[request.role].wait(_PATIENCE)
            time.sleep(max(0, request.started + seconds - time.monotonic()))
            return written

        return reply


class _Manager(BaseManager):
    pass


def _stage_for(data: Path) -> Stage:
    return Stage(read_corpus(data))


_Manager.register("stage", _stage_for)


@contextmanager
def stage_apart(data: Path) -> Iterator[Stage]:
    with _Manager(ctx=get_context("spawn")) as manager:
        yield manager.stage(data)  # pyright: ignore[reportAttributeAccessIssue]
