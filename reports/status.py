"""How a run ended, and what its reader must be warned of."""

from ..domain.progress import latest_judgement, outcome
from ..domain.state import MAX_ROUNDS, RunState
from . import markup
from .gate import blocking_defects, tally
from .lenses import lens_names
from .wording import say
from .words import Words


def stop_cause(state: RunState, words: Words) -> str:
    return say(state["stop"]["cause"], words.language) if state["stop"] else words("status.interrupted")


def result(state: RunState, words: Words) -> str:
    """The outcome with the gate's counts, as plain text."""
    judgement = latest_judgement(state)
    verdict = words(f"result.{outcome(state)}")
    if judgement is None:
        return words.sentences(verdict, words("status.ungraded") if state["positions"] else "")
    defects = len(blocking_defects(judgement))
    return words.sentences(verdict, tally(judgement, words), words.count("status.defects", defects) if defects else "")


def why_provisional(state: RunState, words: Words) -> str:
    """The reason and the way on, as Markdown. It is empty for a run that passed."""
    ending, judgement = outcome(state), latest_judgement(state)
    command = f"deepthink resume {state['run']['id']}"
    if ending == "passed":
        return ""
    if ending == "capped" and judgement:
        short = words.join(grade["criterion"] for grade in judgement["grades"] if grade["grade"] != "met")
        return words("why.capped" if short else "why.capped_by_defects", rounds=MAX_ROUNDS, criteria=short)
    if ending == "incomplete":
        cause = markup.text(stop_cause(state, words).rstrip(".。"))
        return words.sentences(words("why.incomplete", cause=cause), words("resume", command=markup.code(command)))
    option = "--gate-model MODEL" if ending == "unverified" else "--approve"
    return words(f"why.{ending}", command=markup.code(f"{command} {option}"))


def lacks_evidence(state: RunState) -> bool:
    return bool(state["brief"] or state["positions"]) and not state["passages"]


def alerts(state: RunState, words: Words) -> list[str]:
    """What a report's first lines must say, as Markdown."""
    found = {
        "status.provisional": why_provisional(state, words),
        "status.no_evidence": words("why.no_evidence") if lacks_evidence(state) else "",
    }
    return [words.field(label, reason) for label, reason in found.items() if reason]


def mishaps(state: RunState, words: Words) -> list[str]:
    """Notices and lost work, as plain text."""
    found = [say(notice, words.language) for notice in state["notices"]]
    for each in state["explorations"]:
        if failure := each["failure"]:
            subject, cause = markup.shortened(each["question"], 120), say(failure["cause"], words.language)
            found.append(words("warning.explorer", number=each["number"], question=subject, cause=cause))
    for each in state["deliberations"]:
        if failure := each["failure"]:
            subject = markup.shortened(lens_names(each, words.language), 120)
            cause = say(failure["cause"], words.language)
            found.append(words("warning.deliberator", round=each["round"], lens=subject, cause=cause))
    return list(dict.fromkeys(map(markup.one_line, found)))


def warnings(state: RunState, words: Words) -> list[str]:
    return [*([words("warning.no_evidence")] if lacks_evidence(state) else []), *mishaps(state, words)]
