"""What the explorers tried, and what the sources yielded or failed to."""

from ..domain.evidence import SourceProblem
from ..domain.state import Exploration, RunState
from . import markup
from .claims import claim
from .markup import blocks, bullets, code, section, text
from .passages import passage_entries
from .prose import inline, prose
from .wording import say
from .words import Words

PROBLEMS_FILE = "skipped-sources.md"


def exploration_file(exploration: Exploration, words: Words) -> str:
    failure = exploration["failure"]
    findings = (
        words.field(f"certainty.{finding['certainty']}", claim(finding, words)) for finding in exploration["findings"]
    )
    tried = (
        f"{words('lookup.' + each['kind'])}: {code(each['text'])} → {words.count('passages', each['passages'])}"
        for each in exploration["tried"]
    )
    passages = passage_entries(exploration["passages"], words, 3)
    return blocks(
        markup.heading(1, words("exploration", number=exploration["number"])),
        words.field("question", inline(exploration["question"])),
        words("exploration.asked", round=exploration["round"]) if exploration["round"] else "",
        words.field("failed", text(say(failure["cause"], words.language))) if failure else "",
        section(2, words("exploration.findings"), bullets(findings) or words("none")),
        section(2, words("brief.gaps"), bullets(map(prose, exploration["gaps"]))),
        section(2, words("exploration.tried"), bullets(tried)),
        section(2, words("exploration.sources"), bullets(map(markup.link, exploration["sources"]))),
        section(2, words("problems"), bullets(_problem(each, words) for each in exploration["problems"])),
        section(2, words("withheld"), words.join(map(code, exploration["withheld_terms"]))),
        section(2, words("brief.excerpts"), passages and words("exploration.own_ids"), passages),
    )


def source_problems(state: RunState) -> list[SourceProblem]:
    """Each once. The explorers' come first, since skipped files can run to thousands."""
    found = [*(problem for each in state["explorations"] for problem in each["problems"]), *state["skipped"]]
    return list({(problem["source"], problem["reason"]["code"]): problem for problem in found}.values())


def withheld_terms(state: RunState) -> list[str]:
    return list(dict.fromkeys(term for each in state["explorations"] for term in each["withheld_terms"]))


def cited_sources(state: RunState) -> list[str]:
    return list(dict.fromkeys(passage["source"] for passage in state["passages"].values()))


def problem_list(state: RunState, words: Words, limit: int | None = None) -> str:
    problems = source_problems(state)
    return words.bounded([_problem(each, words) for each in problems[:limit]], len(problems), PROBLEMS_FILE)


def coverage(state: RunState, words: Words, limit: int) -> str:
    """How far the search reached."""
    read = {source for each in state["explorations"] for source in each["sources"]} | {*cited_sources(state)}
    counts = words(
        "coverage.counts",
        local=f"{state['local_files']:,}",
        read=len(read),
        cited=len(cited_sources(state)),
        passages=len(state["passages"]),
    )
    return blocks(
        words.sentences(counts, words("coverage.no_web") if state["settings"].get("no_web") else ""),
        words.field("problems", problem_list(state, words, limit)),
        words.field("withheld", words.join(map(code, withheld_terms(state)))),
    )


def _problem(problem: SourceProblem, words: Words) -> str:
    return f"{code(problem['source'])} — {text(say(problem['reason'], words.language))}"
