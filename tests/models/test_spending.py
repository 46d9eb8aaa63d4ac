"""Usage, the budget, and the journal that keeps what was paid for."""

import asyncio

import pytest

from deepthink.domain.notices import Stopped
from deepthink.domain.settings import DEFAULT_TOKEN_BUDGET
from deepthink.domain.usage import total
from deepthink.models.request import Objection
from support.asking import GOOD, KEY
from support.model import Completion, Hang, Status, in_turn


@pytest.mark.parametrize("model", ["gpt-5.5", "openai:gpt-5.5", "azure:gpt-5.5", "openrouter:openai/gpt-5.5"])
def test_usage_and_cost_are_recorded(asker, server, model):
    used = {"input_tokens": 1000, "cached_tokens": 400, "output_tokens": 100, "reasoning_tokens": 60}
    server.reply = lambda _: Completion(GOOD, **used)
    asker.ask("gate", model=model)
    (call,) = asker.log.calls
    assert call.items() >= {**used, "role": "gate", "round": 1, "model": model, "ok": True}.items()
    assert call["cost_usd"] == pytest.approx((600 * 5 + 400 * 0.5 + 100 * 30) / 1e6)


@pytest.mark.parametrize(
    ("model", "cost"), [("gpt-5.5", 0.08), ("deepseek-r1", None), ("ollama:gpt-4o", None), ("local:some/model", 0)]
)
def test_an_unknown_price_is_not_zero(asker, model, cost):
    estimate = asker.models.estimate("gate", asker.settings(model=model), {}, 10_000, 1000)
    assert estimate == {"tokens": 11_000, "cost_usd": cost}


def test_tokens_are_estimated_where_the_server_counts_none(asker, server):
    server.reply = lambda _: Completion(GOOD, usage=False)
    asker.ask(lines=100)
    assert asker.log.calls[0]["input_tokens"] == pytest.approx(server.requests[0].input_tokens, rel=0.05)
    assert asker.log.calls[0]["output_tokens"] > 0


def test_the_budget_stops_before_it_is_passed_and_a_higher_one_goes_on(asker, server):
    server.reply = lambda _: Completion(GOOD, output_tokens=10_000)
    for _ in range(3):
        asker.ask(max_cost=1)
    spent = asker.log.calls
    assert asker.stop(max_cost=1, spent=spent)[:2] == ("budget", "budget_cost")
    asker.restart()
    assert "$0.90 spent" in asker.stop(max_cost=1, spent=spent)[2]
    assert len(server.requests) == 3
    assert asker.ask(max_cost=1.3, spent=spent).model_dump() == GOOD


def test_calls_in_flight_count(asker, server):
    hang = Hang(GOOD)
    server.reply = lambda _: hang

    async def four_at_once():
        tasks = [asyncio.create_task(asker.aask(max_tokens=5000)) for _ in range(4)]
        while sum(task.done() for task in tasks) < 2:
            await asyncio.wait([task for task in tasks if not task.done()], return_when="FIRST_COMPLETED")
        hang.release()
        return await asyncio.gather(*tasks, return_exceptions=True)

    results = asker.run(asyncio.wait_for(four_at_once(), 30))
    assert [result.stop["kind"] for result in results if isinstance(result, Stopped)] == ["budget"] * 2
    assert len(server.requests) == 2


def test_tokens_are_the_budget_only_where_the_price_is_unknown(asker, server):
    server.reply = in_turn(Completion(GOOD, input_tokens=DEFAULT_TOKEN_BUDGET + 7), GOOD)
    asker.ask(model="m")
    assert asker.stop(model="m")[:2] == ("budget", "budget_tokens")
    asker.ask(model="gpt-5.5")
    asker.ask(model="m", max_tokens=2 * DEFAULT_TOKEN_BUDGET)


def test_a_request_asked_again_is_answered_from_the_journal(asker, server):
    server.reply = in_turn(Status(500), "prose", GOOD)
    reply = asker.ask(step="s", lines=3000, context_window=8192)
    before = asker.log
    asker.restart()
    assert asker.ask(step="s", lines=3000, model="another", max_cost=0.0001) == reply
    assert asker.log == before
    assert (len(before.calls), asker.warnings, len(server.requests)) == (3, ["trimmed"], 3)
    assert not any(KEY in path.read_text() for path in asker.folder.rglob("*.txt"))


def test_another_step_or_prompt_is_asked_afresh(asker, server):
    for step, lines in [("a", 1), ("b", 1), ("a", 2), ("a", 1)]:
        asker.ask(step=step, lines=lines)
    assert len(server.requests) == 3


def test_a_kill_during_a_repair_does_not_pay_for_the_first_reply_again(asker, server):
    hang = Hang()
    server.reply = in_turn({**GOOD, "answer": "first"}, hang, GOOD)

    def review(reply):
        return Objection("Think again.", fatal=True) if reply.answer == "first" else None

    async def killed():
        task = asyncio.create_task(asker.aask(step="s", review=review))
        await asyncio.to_thread(hang.reached.wait, 30)
        task.cancel()
        await asyncio.wait([task])

    asker.run(killed())
    asker.restart()
    assert asker.ask(step="s", review=review).model_dump() == GOOD
    assert ["Think again." in request.prompt for request in server.requests] == [False, True, True]
    assert total(asker.log.calls)["calls"] == 2


def test_after_a_stop_the_request_starts_afresh_and_its_cost_is_kept(asker, server):
    server.reply = in_turn("prose", "prose", GOOD)
    asker.stop("gate", step="s")
    asker.restart()
    asker.ask("gate", step="s")
    assert server.requests[2].prompt == server.requests[0].prompt
    assert [call["ok"] for call in asker.log.calls] == [False, False, True]


def test_a_reply_is_kept_even_if_the_journal_cannot_be_written(asker, server):
    server.reply = lambda _: (asker.folder / "vault").write_text("not a folder") and GOOD
    assert asker.ask().model_dump() == GOOD
    assert [call["ok"] for call in asker.log.calls] == [True]


def test_a_full_disk_does_not_hide_why_the_call_stopped(asker, server):
    server.reply = lambda _: (asker.folder / "vault").write_text("not a folder") and Status(401)
    assert asker.stop()[1] == "key"
