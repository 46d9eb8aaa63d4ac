"""Turns a model's answers into a reply that fits its schema and its review, or stops."""

from contextlib import suppress
from typing import Any

from ..domain.notices import Stopped
from ..domain.tokens import estimate_tokens
from .calling import Caller
from .failures import one_line
from .journal import Entry, Journal, Repair
from .parsing import Unreadable, parse, without_thoughts
from .request import Request
from .wire import Answer

REPAIRS = 2
GATE_REPAIRS = 1


async def settle(caller: Caller, entry: Entry, journal: Journal) -> None:
    """Asks until `entry.reply` is set. Each answer is in the journal before the next is paid for."""
    request, window = caller.request, caller.connection.window
    allowed = GATE_REPAIRS if request.role == "gate" else REPAIRS
    while entry.reply is None:
        earlier = entry.repair
        try:
            show_schema = earlier is not None and earlier.kind == "unreadable"  # the server may have ignored it
            answer = await caller.answer(_note(earlier), show_schema=show_schema)
        except Stopped as stopped:
            if not (earlier and earlier.usable and stopped.stop["kind"] == "provider"):
                with suppress(OSError):  # the stop says more than a full disk would
                    await journal.write(entry)
                raise
            entry.reply = earlier.usable
            break
        reply, repair = _examined(answer, request)
        if repair and repair.kind == "unreadable":
            entry.calls[-1]["ok"] = False
        if repair and estimate_tokens(repair.text) > window.allowance - caller.size:
            repair.text = ""  # evidence is worth more than the faulty reply
        if answer.ending == "cut_off" and answer.input_tokens + answer.output_tokens >= 0.95 * window.tokens:
            window.make_room()
        if repair is None:
            entry.reply, entry.notices = reply, caller.notices
        elif entry.repairs < allowed and not (earlier and earlier.kind == "objection"):
            entry.repair, entry.repairs, entry.notices = repair, entry.repairs + 1, caller.notices
        elif repair.usable:
            entry.reply, entry.notices = repair.usable, caller.notices
        elif earlier and earlier.usable:
            entry.reply = earlier.usable
        else:
            await journal.write(Entry(calls=entry.calls))  # a resume starts afresh
            code = "unreadable" if repair.kind == "objection" else repair.kind
            raise caller.stopped(code, one_line(repair.problem, caller.connection.target))
        if entry.reply is None:
            await journal.write(entry)
    entry.repair = None
    with suppress(OSError):  # the reply is paid for, and the state may yet hold it
        await journal.write(entry)


def _examined(answer: Answer, request: Request[Any]) -> tuple[dict[str, Any] | None, Repair | None]:
    if answer.ending != "whole":
        return None, Repair("", answer.text or answer.ending, answer.ending)
    text = without_thoughts(answer.text)
    try:
        reply = parse(answer.text, request.schema, cut_lists=request.role != "gate")
    except Unreadable as error:
        return None, Repair(text, str(error), "unreadable")
    data = reply.model_dump(mode="json")
    if objection := request.review(reply):
        return None, Repair(text, objection.message, "objection", usable=None if objection.fatal else data)
    return data, None


def _note(repair: Repair | None) -> str:
    if repair is None or repair.kind in ("refusal", "filtered"):
        return ""
    if repair.kind == "cut_off":
        return "\n\nYour last reply ran out of room before it ended. Write a shorter one that is complete."
    shown = f"\n\nYour last reply was:\n{repair.text}" if repair.text else ""
    return f"{shown}\n\nYour last reply could not be used: {repair.problem}\nWrite the whole reply again, corrected."
