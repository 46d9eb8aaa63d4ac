"""What code has to tell the user, kept as data so that it can be worded in the run's language."""

from typing import Literal

from typing_extensions import TypedDict


class Notice(TypedDict):
    code: str  # a key in reports/wording
    values: dict[str, str]


def notice(code: str, /, **values: object) -> Notice:
    return {"code": code, "values": {name: str(value) for name, value in values.items()}}


class UsageError(ValueError):
    """A wrong setting or input. The message is one line that names the cause."""


StopKind = Literal[
    "setup",  # a wrong key or model name: only the user can mend it
    "budget",
    "provider",  # an outage, a quota, a refusal, or replies that stay unreadable
    "no_evidence",
    "storage",
]


class Stop(TypedDict):
    kind: StopKind
    cause: Notice


class Stopped(Exception):
    """A step cannot go on. The run ends `incomplete` and can be resumed."""

    def __init__(self, kind: StopKind, cause: Notice) -> None:
        super().__init__(kind, cause)
        self.stop: Stop = {"kind": kind, "cause": cause}


def ends_the_run(stop: Stop) -> bool:
    """A provider's failure costs one parallel worker. Any other kind would meet its siblings too."""
    return stop["kind"] != "provider"
