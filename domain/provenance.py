"""Whose words are whose: what prose may quote, and what may leave the machine."""

from collections.abc import Iterable

from .claims import Known
from .evidence import Passage
from .rubric import rubric_prose, the_rubric
from .state import RunState


def instructions(state: RunState) -> list[str]:
    """What the user said at the gate. All of it keeps holding."""
    return [decision["text"] for decision in state["decisions"] if decision["text"]]


def users_words(state: RunState) -> list[str]:
    """The rubric counts once a person has approved it; until then it is a model's prose."""
    run = state["run"]
    endorsed = state["approved"] and not state["decisions"][-1]["automatic"]
    return [
        run["question"],
        run["earlier"]["question"] if run["earlier"] else "",
        state["settings"].get("rubric_text") or "",
        *state["settings"].get("lenses", []),
        *instructions(state),
        rubric_prose(the_rubric(state)) if endorsed else "",
    ]


def passage_prose(passage: Passage) -> str:
    heading = (passage["source"], passage["title"], passage["location"]["name"], passage["published"] or "")
    return "\n".join([*heading, passage["text"]])


def known_texts(state: RunState, passages: Iterable[Passage]) -> Known:
    return Known([state["run"]["today"], *users_words(state), *map(passage_prose, passages)])


def public_prose(state: RunState) -> str:
    """Text whose terms may stand in a web query."""
    web = [passage["text"] for passage in _evidence(state) if passage["kind"] == "web"]
    # Framing sees no local text, unless it is told an earlier run's conclusion.
    framed = [] if state["run"]["earlier"] else _framed(state)
    return "\n".join([*users_words(state), *framed, *web])


def private_prose(state: RunState) -> str:
    """Local text that a model of this run has been shown before the explorers now starting."""
    return "\n".join(passage_prose(passage) for passage in _evidence(state) if passage["kind"] != "web")


def _evidence(state: RunState) -> list[Passage]:
    earlier = state["run"]["earlier"]
    return [*state["passages"].values(), *(earlier["passages"] if earlier else [])]


def _framed(state: RunState) -> list[str]:
    explorations = state["explorations"]
    first = state["brief"][0]["explorations"] if state["brief"] else [each["number"] for each in explorations]
    return [text for each in explorations if each["number"] in first for text in (each["question"], *each["queries"])]
