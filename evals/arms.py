"""The ways to answer a question from one exploration: the panel, solo, and one plain call."""

import asyncio
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deepthink.domain.citations import without_citations
from deepthink.domain.notices import Stopped
from deepthink.domain.replies import Strict, Text
from deepthink.domain.state import OVERVIEW, RunState
from deepthink.domain.usage import Call
from deepthink.graph import build_graph
from deepthink.graph.runner import Runner
from deepthink.models.request import Objection
from deepthink.prompts.views import brief_view
from deepthink.storage.checkpoints import open_checkpointer
from deepthink.storage.environment import checked_settings, folders
from deepthink.storage.runs import list_runs

from .bench import THREAD, Bench, cause_of, stored_state

ARMS = ("panel", "solo", "plain")

_OWN_IDS = re.compile(r" ?[\[(][PBC]\d+(?:, ?[PBC]\d+)*[\])]")
_PROCESS_WORDS = re.compile(r"\b[Dd]eliberat(?:or|ion)(s?)\b")


@dataclass
class Answer:
    calls: list[Call] = field(default_factory=list)
    text: str = ""  # as the judge sees it
    error: str | None = None
    run: dict[str, Any] = field(default_factory=dict)  # how the product's run ended


class Point(Strict):
    title: Text
    text: Text


class PlainReply(Strict):
    overview: Text
    paragraphs: list[Point]


async def explore(bench: Bench, root: Path, question: str, sources: dict[str, Any]) -> tuple[RunState, Answer]:
    """A run that stays at the user gate."""
    state, output = await _finish(bench, root, question, sources | {"no_local": True, "unattended": False})
    error = output["cause"] and output["cause"]["message"]
    if not error and state["explorations"] and not state["passages"]:
        error = "The exploration found no evidence."
    return state, Answer(state["calls"], error=error)


async def deliberated(bench: Bench, explored: Path, shared: RunState, mode: str) -> Answer:
    """A copy of the explored run, taken to its report."""
    root = explored.with_name(mode)
    if not root.exists():
        draft = shutil.copytree(explored, root.with_suffix(".draft"), dirs_exist_ok=True)
        settings = shared["settings"] | {"solo": mode == "solo", "unattended": True}
        async with open_checkpointer(_runs(bench, draft)[-1][0]) as checkpointer:
            await build_graph(checkpointer).aupdate_state(THREAD, {"mode": mode, "settings": settings}, "aggregate")
        draft.rename(root)
    state, output = await _finish(bench, root, shared["run"]["question"], {})
    calls = [call for call in state["calls"] if call not in shared["calls"]]
    run = {key: output[key] for key in ("outcome", "rounds", "extra_explorations", "run_dir", "report_path")}
    if output["cause"] or state["mode"] != mode:
        return Answer(calls, "", output["cause"]["message"] if output["cause"] else "Solo fell back to the panel.", run)
    paragraphs = state["positions"][-1]["paragraphs"]
    overview = " ".join(each["text"] for each in paragraphs if each["section"] in OVERVIEW)
    # The paragraph on how the lenses fitted together would give the arm away.
    body = [(each["title"], each["text"]) for each in paragraphs if each["section"] not in (*OVERVIEW, "lenses")]
    return Answer(calls, _blind(overview, body), None, run)


async def plain(bench: Bench, shared: RunState) -> Answer:
    def review(reply: PlainReply) -> Objection | None:
        return None if reply.overview else Objection("The overview is empty.", fatal=True)

    model = bench.settings.model_for("synthesize")
    try:
        reply, calls = await bench.ask(
            "plain", model, shared["run"], PlainReply, lambda share: brief_view(shared, share), review
        )
    except Stopped as stopped:
        return Answer(error=cause_of(stopped))
    return Answer(calls, _blind(reply.overview, ((each.title, each.text) for each in reply.paragraphs)))


def _blind(overview: str, body: Iterable[tuple[str, str]]) -> str:
    text = "\n\n".join([overview, *(f"{title.strip('*# ')}\n{text}".strip() for title, text in body)])
    text = _OWN_IDS.sub("", without_citations(text))
    return _PROCESS_WORDS.sub(lambda found: "analyses" if found[1] else "analysis", text)


async def _finish(bench: Bench, root: Path, question: str, settings: dict[str, Any]) -> tuple[RunState, Any]:
    """Starts or resumes the one run under the root, unless it is over. Gives its state and output."""
    await asyncio.to_thread(root.mkdir, parents=True, exist_ok=True)
    given = checked_settings(bench.given.model_dump(exclude_unset=True) | settings | {"root": root})
    runner, runs = Runner(given, bench.host(), None), _runs(bench, root)
    output = runs[-1][1]["output"] if runs else None
    if not output or output["outcome"] in ("incomplete", "paused"):
        output = vars(await (runner.go_on("last") if runs else runner.begin(question)))
    state = await stored_state(_runs(bench, root)[-1][0])
    bench.count(state["calls"])
    return state, output


def _runs(bench: Bench, root: Path) -> list[Any]:
    return list_runs(root, folders(bench.settings)[1])
