"""Progress events in words."""

from ..domain.events import Event, PanelAnnounced, PhaseStarted
from ..domain.state import MAX_ROUNDS, Lookup
from ..reports import formats
from ..reports.markup import shortened
from ..reports.words import Words
from .screen import said

# One waits for the user, and the other is over at once.
UNANNOUNCED = ("approve", "report")


def phase_title(event: PhaseStarted, language: str) -> str:
    title = said(f"phase.{event['phase']}", language)
    return said("in_round", language, round=event["round"], most=MAX_ROUNDS, title=title) if event["round"] else title


def panel_size(event: PanelAnnounced, language: str) -> str:
    return said(f"panel.{event['mode']}", language, count=event["deliberators"])


def lookup_kind(lookup: Lookup, language: str) -> str:
    return Words(language)(f"lookup.{lookup['kind']}")


def narrate(event: Event, language: str) -> list[str]:
    """As lines of a log, each of which stands alone."""
    words = Words(language)
    match event["type"]:
        case "run":
            return [said("run", language, id=event["run_id"])]
        case "phase" if event["phase"] not in UNANNOUNCED:
            return [phase_title(event, language)]
        case "explorer":
            lookups = (
                words("aside", text=f"{lookup_kind(each, language)}: {each['text']}", aside=found)
                for each in event["lookups"]
                for found in [words.count("passages", each["passages"])]
            )
            lines = [
                said(f"status.{event['status']}", language, subject=shortened(event["question"], 200)),
                *lookups,
                *(said("source", language, source=source) for source in event["sources"]),
            ]
            return [f"{words('exploration', number=event['number'])} | {line}" for line in lines]
        case "panel":
            return [f"{panel_size(event, language)}: {' / '.join(shortened(each, 100) for each in event['lenses'])}"]
        case "lens":
            return [said(f"status.{event['status']}", language, subject=shortened(event["lens"], 200))]
        case "gate":
            grades = (
                f"{each['criterion']} {formats.grade_name(each['grade'], language)}: {each['text']}"
                for each in event["grades"]
            )
            return [*grades, f"{words('verdict')}: {words('verdict.' + event['verdict'])}"]
        case "warning":
            return [said("warning", language, message=event["message"])]
    return []
