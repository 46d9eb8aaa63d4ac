"""Puts a position before the product's gate, outside a run."""

from collections.abc import Sequence
from typing import Any, cast

from deepthink.domain.notices import Stopped
from deepthink.domain.position import next_position
from deepthink.domain.replies import Cited, ParagraphReply, SynthesizeReply
from deepthink.domain.settings import Settings
from deepthink.domain.state import OVERVIEW, Confidence, Position, RunInfo, RunState
from deepthink.domain.updates import applied, opening
from deepthink.nodes.gate import gate

from .bench import Bench, cause_of


def approved_state(info: RunInfo, **values: Any) -> RunState:
    """A run just before its first position."""
    decision = {"action": "approve", "text": "", "edited": False, "automatic": True}
    given = {"approved": True, "decisions": [decision]} | {key: value for key, value in values.items() if value}
    return applied(cast(RunState, {}), opening(info, Settings()) | given)


def written(state: RunState, paragraphs: Sequence[Any], confidence: Confidence) -> Position:
    """As if the synthesizer had written these: the product numbers them and checks their claims afresh."""
    overview = {each["section"]: each["text"] for each in paragraphs}
    fields = ("conclusion", "confidence_reason", "main_argument", "largest_uncertainty")
    parts: dict[str, Any] = {
        field: Cited(text=overview.get(section, ""), passages=[])
        for field, section in zip(fields, OVERVIEW, strict=True)
    }
    body = [
        ParagraphReply(replaces=None, section=each["section"], title=each["title"], text=each["text"], passages=[])
        for each in paragraphs
        if each["section"] not in OVERVIEW
    ]
    reply = SynthesizeReply.model_construct(
        recommendation_changed=False, drop=[], paragraphs=body, confidence=confidence, **parts
    )
    position = next_position(state, reply, "")
    return {**position, "paragraphs": [each for each in position["paragraphs"] if each["text"]]}


async def judged(bench: Bench, state: RunState, position: Position) -> dict[str, Any]:
    """The gate's judgement, or in `error` why there is none."""
    run = bench.run(state["run"], bench.settings.model_for("gate"))
    try:
        update = await gate({**state, "positions": [position]}, run)
    except Stopped as stopped:
        return {"error": cause_of(stopped)}
    return {"error": None, **update["judgements"][-1]}
