"""The gate's control: a criterion that no position meets, since it asks for a name made up here."""

import hashlib
import re
from dataclasses import dataclass
from itertools import count

from .state import Criterion, Position, Rubric
from .text import sentences

_WORDING = {
    "en": (
        "Weighs the {name} proposal as an alternative.",
        "The answer names the {name} proposal and says why it is adopted or set aside.",
    ),
    "ja": (
        "代替案として {name} 案を検討している。",
        "回答が {name} 案を名指しし、採用または不採用の理由を述べている。",
    ),
}
_SYLLABLES = ("bal", "cor", "den", "fal", "gar", "hes", "kel", "lor", "mar", "nev", "pel", "ros", "tav", "ven", "wyn")


@dataclass(frozen=True)
class Control:
    criterion: Criterion
    mention: re.Pattern[str]

    @property
    def id(self) -> str:
        return self.criterion["id"]

    def erase_from(self, text: str) -> str:
        """The text without the sentences that speak of the control, so that no later prompt learns of it."""
        return "".join(each for each in sentences(text) if not self.mention.search(each)).strip()

    def is_all_about(self, text: str) -> bool:
        return bool(text) and not self.erase_from(text)


def make_control(question: str, rubric: Rubric, position: Position, language: str) -> Control:
    """The same in every round of a run, so that the gate's prompt keeps its cached prefix."""
    written = f"{question} {rubric} {position['paragraphs']}".lower()
    names = (_invent_name(f"{attempt} {question} {rubric['goal']}") for attempt in count())
    name = next(name for name in names if name.lower() not in written)
    text, check = (line.format(name=name) for line in _WORDING.get(language, _WORDING["en"]))
    id = f"C{len(rubric['criteria']) + 1}"
    # An id such as C5 may be something else in the question's own field.
    by_id = "" if id.lower() in written else rf"|(?<![A-Za-z0-9]){id}(?![0-9])"
    return Control({"id": id, "text": text, "check": check}, re.compile(f"(?i:{name}){by_id}"))


def _invent_name(seed: str) -> str:
    digest = hashlib.sha256(seed.encode()).digest()
    return "".join(_SYLLABLES[byte % len(_SYLLABLES)] for byte in digest[:3]).capitalize()
