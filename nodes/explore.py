"""Step 2: one step of one explorer. It reads what its lookups bring, takes notes and asks for more."""

from typing import Any

from typing_extensions import TypedDict

from ..domain.evidence import Passage, passage_key
from ..domain.explorations import with_notes
from ..domain.notices import Stopped, ends_the_run, notice
from ..domain.privacy import terms
from ..domain.provenance import instructions, private_prose, public_prose, users_words
from ..domain.replies import ExploreReply, FileLookup, Lookups, Query
from ..domain.rubric import the_rubric
from ..domain.state import Exploration, Rubric, RunState, Trail
from ..domain.updates import Update
from ..prompts.views import clip, keep
from ..reports.wording import say
from ..sources.catch import Focus
from ..sources.library import Library, Sight
from ..sources.web import urls_in
from .runtime.run import Run, unknown_citations

_MAP_TOKENS = 1200
_MOST_NAMED_FILES = 4


class Assignment(TypedDict):
    """The little of the run that an explorer needs, since each of its steps is checkpointed."""

    rubric: Rubric
    instructions: list[str]
    public: str
    private: list[str]
    urls: list[str]  # written by the user


class ExplorerState(TypedDict):
    assignment: Assignment
    explorations: list[Exploration]  # just its own


def assignment_for(state: RunState) -> Assignment:
    noted = (term for exploration in state["explorations"] for term in exploration["local_terms"])
    return {
        "rubric": the_rubric(state),
        "instructions": instructions(state),
        "public": public_prose(state),
        "private": sorted(terms(private_prose(state)).union(noted)),
        "urls": urls_in("\n".join(users_words({**state, "approved": False}))),
    }


async def explore(state: ExplorerState, run: Run) -> Update:
    [exploration] = state["explorations"]
    assignment, trail = state["assignment"], exploration["trail"]
    assert trail is not None
    library = await run.session.library(run.settings)
    run.log.notices += [
        notice("run.retriever_missing", name=name) for name in run.info["retrievers"] if name not in library.retrievers
    ]
    tokens = min(run.settings.scale.step_tokens, await run.window("explore") // 5)
    file_map = await library.file_map(min(_MAP_TOKENS, tokens // 4))

    focus = Focus(
        purpose=exploration["question"],
        tokens=tokens,
        shown=frozenset(trail["shown"]),
        sources=exploration["sources"],
        read_more=trail["read_more"],
        links=trail["links"],
        public=assignment["public"],
        private=frozenset([*assignment["private"], *exploration["local_terms"]]),
        earlier=run.info["earlier"]["passages"] if run.info["earlier"] else [],
    )
    if trail["next"] is None:
        sight = await library.look(
            _first_lookups(exploration, library), [*run.settings.url, *assignment["urls"]], focus
        )
    else:
        sight = await library.look(Lookups.model_validate(trail["next"]), [], focus)
    looked = _with_sight(exploration, sight)
    _announce(run, looked, sight, new_sources=looked["sources"][len(exploration["sources"]) :])

    # A mistaken path or column is worth one more step; a search that brings nothing new is not.
    mistaken = any(each["kind"] in ("open", "calculate") and not each["passages"] for each in sight.tried)
    if trail["steps"] and not (sight.passages or sight.listings or mistaken):
        stepped: Exploration = {**looked, "status": "done", "trail": None}
    else:
        try:
            stepped = await _take_notes(run, library, assignment, looked, trail, sight, file_map)
        except Stopped as stopped:
            if ends_the_run(stopped.stop):
                raise
            stepped = {**exploration, "status": "failed", "failure": stopped.stop}
    if stepped["status"] != "pending":
        _announce(run, stepped, None, new_sources=[])
    return {"explorations": [stepped]}


def _first_lookups(exploration: Exploration, library: Library) -> Lookups:
    named = library.inventory.named if exploration["number"] == 1 else []
    return Lookups.model_construct(
        queries=[Query(text=text, where="both") for text in exploration["queries"]],
        files=[FileLookup(action="open", path=path, pattern=None, line=None) for path in named[:_MOST_NAMED_FILES]],
        read_more=[],
        links=[],
        calculations=[],
    )


def _with_sight(exploration: Exploration, sight: Sight) -> Exploration:
    problems = exploration["problems"] + sight.problems
    return {
        **exploration,
        "tried": exploration["tried"] + sight.tried,
        "sources": list(dict.fromkeys([*exploration["sources"], *(each["source"] for each in sight.passages)])),
        "problems": list({str(problem): problem for problem in problems}.values()),
        "withheld_terms": list(dict.fromkeys(exploration["withheld_terms"] + sight.withheld)),
    }


async def _take_notes(
    run: Run,
    library: Library,
    assignment: Assignment,
    exploration: Exploration,
    trail: Trail,
    sight: Sight,
    file_map: str,
) -> Exploration:
    step, steps = trail["steps"] + 1, run.settings.scale.steps
    cited = {passage_key(each): id for id, each in exploration["passages"].items()}  # opened again, it keeps its id
    numbered = enumerate(sight.passages, len(trail["shown"]) + 1)
    new: dict[str, Passage] = {cited.get(passage_key(each), f"E{number}"): each for number, each in numbered}
    links = {f"L{number}": link for number, link in enumerate(sight.links, len(trail["links"]) + 1) if step < steps}
    offered = exploration["passages"] | new

    def view(share: float) -> dict[str, Any]:
        return {
            **assignment,
            "run": run.info,
            "web": not run.settings.no_web,
            "file_map": clip(file_map, share, least=200),
            "exploration": exploration,
            "findings": keep(exploration["findings"], share),
            "tried": exploration["tried"],
            "problems": keep([f"{each['source']}: {say(each['reason'], 'en')}" for each in sight.problems], share),
            "listings": [clip(text, share) for text in (*sight.listings, *sight.outlines) if text],
            "passages": dict(keep(list(new.items()), share)),
            "links": dict(keep(list(links.items()), share)),
            "step": step,
            "steps": steps,
        }

    reply = await run.ask(
        "explore",
        ExploreReply,
        view,
        round=exploration["round"],
        step=f"{exploration['number']}.{step}",
        review=lambda reply: unknown_citations(reply.findings, offered),
    )
    noted = with_notes(exploration, reply, offered)
    await library.keep(noted["passages"].values())
    local_terms = sorted((terms(str(reply.model_dump())) & library.private_terms).union(noted["local_terms"]))
    if reply.next is None or step >= steps:
        return {**noted, "local_terms": local_terms, "status": "done", "trail": None}
    further: Trail = {
        "steps": step,
        "shown": trail["shown"] + [passage_key(each) for each in sight.passages],
        "links": trail["links"] | {id: link.url for id, link in links.items()},
        "next": reply.next.model_dump(),
        "read_more": [offered[id] for id in dict.fromkeys(reply.next.read_more) if id in offered],
    }
    return {**noted, "local_terms": local_terms, "trail": further}


def _announce(run: Run, exploration: Exploration, sight: Sight | None, new_sources: list[str]) -> None:
    status = exploration["status"]
    run.emit(
        {
            "type": "explorer",
            "number": exploration["number"],
            "question": exploration["question"],
            "status": "reading" if status == "pending" else status,
            "lookups": sight.tried if sight else [],
            "sources": new_sources,
        }
    )
