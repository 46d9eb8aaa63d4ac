"""What a run's model calls add up to. Tokens are characters / 4, over messages and schemas."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

CACHE_THRESHOLD = 1024  # tokens


class Sent(NamedTuple):
    role: str  # each has one schema
    prompt: str
    tokens: int
    started: float
    finished: float


def chain(calls: Sequence[Sent]) -> int:
    """The longest sequence of calls that do not overlap."""
    length, free_from = 0, float("-inf")
    for call in sorted(calls, key=lambda call: call.finished):
        if call.started >= free_from:
            length, free_from = length + 1, call.finished
    return length


def tokens(calls: Sequence[Sent]) -> int:
    return sum(call.tokens for call in calls)


def by_round(calls: Sequence[Sent]) -> list[list[Sent]]:
    """A round ends with its gate. The first includes all that comes before it."""
    rounds: list[list[Sent]] = [[]]
    for call in sorted(calls, key=lambda call: call.started):
        rounds[-1].append(call)
        if call.role == "gate":
            rounds.append([])
    return [each for each in rounds if each]


def cacheable_share(calls: Sequence[Sent]) -> float:
    """Of the input after round 1. Only messages count as shared: the schema counts as input but never as cached."""
    later = [call for round in by_round(calls)[1:] for call in round]
    return sum(_cacheable(call, calls) for call in later) / tokens(later)


def _cacheable(call: Sent, calls: Sequence[Sent]) -> int:
    earlier = (each.prompt for each in calls if each.role == call.role and each.finished <= call.started)
    shared = max((len(commonprefix([call.prompt, prompt])) // 4 for prompt in earlier), default=0)  # noqa: RUF071
    return shared if shared >= CACHE_THRESHOLD else 0


def brief_tokens(calls: Sequence[Sent]) -> int:
    return len("".join(re.findall(r"<brief .*?</brief>", calls[-1].prompt, re.DOTALL))) // 4


def verbatim_share(calls: Sequence[Sent], passages: Sequence[str]) -> float:
    """Of the brief's passages, those that stand whole in every deliberator's and every gate's prompt."""
    prompts = [call.prompt for call in calls if call.role in ("deliberate", "gate")]
    return sum(all(text in prompt for prompt in prompts) for text in passages) / len(passages)
