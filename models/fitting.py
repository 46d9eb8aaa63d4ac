"""Fits a prompt to a model's window, and notices when a server has cut one."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..domain.tokens import estimate_tokens
from .request import Prompt

LONGEST_REPLY = 32_000
_SHRINK = 0.7
_HALVINGS = 7
_SMALLEST_CUT = 2000  # a lower count is a server's bad bookkeeping, since no window is that small
_WORD = re.compile(r"[A-Za-z]{1,12}|[0-9]{1,3}|[^\x00-\x7f]{1,5}")


class Fitted(NamedTuple):
    prompt: Prompt
    share: float
    size: int  # in estimated tokens


@dataclass
class Window:
    tokens: int
    density: float = 1.1  # the model's tokens for each estimated one; the most seen so far
    reply_share: float = 0.25
    refused: int = sys.maxsize  # the size of the shortest prompt that proved too long

    @property
    def usable(self) -> int:
        return min(self.tokens, self.refused)

    @property
    def allowance(self) -> int:
        """The estimated tokens that a prompt may have and leave room for the reply."""
        room = self.tokens - min(self.tokens * self.reply_share, LONGEST_REPLY)
        return int(min(room / self.density, self.refused * _SHRINK))

    def fit(self, build: Callable[[float], Prompt], extra: int) -> Fitted | None:
        """The prompt with the most evidence that fits beside `extra` tokens."""

        def at(share: float) -> Fitted:
            prompt = build(share)
            return Fitted(prompt, share, estimate_tokens(prompt.system) + estimate_tokens(prompt.user) + extra)

        if (whole := at(1.0)).size <= self.allowance:
            return whole
        best, too_much = at(0.0), 1.0
        if best.size > self.allowance:
            # Half the usual room may do for the reply; if not, it is cut off, which never goes unseen.
            tight = whole if whole.size == best.size else best
            return tight if best.size < min(self.refused, self.tokens * 7 / 8 / self.density) else None
        for _ in range(_HALVINGS):
            tried = at((best.share + too_much) / 2)
            if tried.size <= self.allowance:
                best = tried
            else:
                too_much = tried.share
        return best

    def observe(self, size: int, counted: int) -> None:
        if size >= 500:  # in a shorter prompt the chat template weighs too much
            self.density = min(max(self.density, 1.05 * counted / size), 4)

    def make_room(self) -> None:
        """A reply ran into the end of the window."""
        self.reply_share = 0.4

    def overflowed(self, size: int, limit: int | None) -> None:
        """A prompt of this size was too long, so the next must be clearly shorter."""
        self.tokens = min(self.tokens, limit or self.tokens)
        self.refused = min(self.refused, size)


def was_cut(prompt: Prompt, counted: int) -> Literal["yes", "maybe", "no"]:
    """Whether the server's count of the prompt's tokens shows that it read only a part."""
    if counted < _SMALLEST_CUT:
        return "no"
    text = prompt.system + prompt.user
    # Fewer tokens than any tokenizer makes of this text. The cheap test comes first.
    if counted < len(text) / 5 and counted < 0.9 * len(_WORD.findall(text)):
        return "yes"
    for window in (counted, counted + 1):
        is_round = window % 1024 == 0 or window % 1000 == 0
        if window.bit_count() == 1 or (is_round and counted < len(text) / 4 - 1):
            return "maybe"
    return "no"
