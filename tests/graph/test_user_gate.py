"""The one interrupt: A, B and C, and what happens when nobody can answer."""

from pathlib import Path

import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from deepthink.graph import Settings, UsageError, build_graph, graph, resume, think
from support.model import Status
from support.player import CRITERIA, criteria_of, rubric
from support.world import QUESTION

THREAD = {"configurable": {"thread_id": "one"}}


@pytest.fixture
def paused(world):
    """A graph waiting at the user gate. Later calls give no context, as a client's would not."""
    durable = build_graph(checkpointer=InMemorySaver())
    output = durable.invoke({"question": QUESTION}, THREAD, context=Settings(**world.settings))
    assert output["outcome"] == "paused"
    return durable


def answer(durable, reply):
    return durable.invoke(Command(resume=reply), THREAD)


def asked(output):
    return output["__interrupt__"][0].value


def decisions(output):
    return Path(output["run_dir"], "user-decisions.md").read_text(encoding="utf-8")


def test_the_gate_shows_the_rubric_the_brief_and_the_cost(world, paused):
    shown = paused.get_state(THREAD).interrupts[0].value

    assert all(text in shown["description"] for text in [*CRITERIA, "A source establishes this"])
    assert shown["spent"]["calls"] == 4
    assert shown["all_rounds"]["cost_usd"] == pytest.approx(4 * shown["one_round"]["cost_usd"])
    assert shown["one_round"]["cost_usd"] > 0
    assert not world.requests("deliberate")


@pytest.mark.parametrize(
    "reply",
    [
        True,
        "A",
        "Ａ",
        "yes",
        "はい",
        "承認",
        {"action": "approve"},
        '{"action": "approve"}',
        [{"type": "accept", "args": None}],
    ],
)
def test_an_approval_starts_the_loop(world, paused, reply):
    output = answer(paused, reply)

    assert output["outcome"] == "passed"
    assert "automatically" not in decisions(output)


@pytest.mark.parametrize("words", ["Add a cost criterion", "not ok", "OK but drop item 3", "B: 予算も見て"])
def test_words_are_applied_and_shown_again(world, paused, words):
    output = answer(paused, words)

    assert output["outcome"] == "paused"
    assert asked(output)["rubric"]["criteria"][-1]["text"] == words.removeprefix("B: ")
    assert not world.requests("deliberate")


def test_words_with_approve_skip_the_second_look(world, paused):
    output = answer(paused, {"action": "adjust", "text": "Cover the cost", "approve": True})

    assert (output["outcome"], output["criteria"][-1]["text"]) == ("passed", "Cover the cost")


def test_an_edited_rubric_is_taken_exactly_with_no_model_call(world, paused):
    shown = paused.get_state(THREAD).interrupts[0].value
    edited = shown["rubric_markdown"].replace(CRITERIA[0], "Prices both at ten times the load")

    output = answer(paused, {"action": "adjust", "rubric": edited})

    assert [each["text"] for each in output["criteria"]] == ["Prices both at ten times the load", *CRITERIA[1:]]
    assert (output["outcome"], world.requests("revise")) == ("passed", [])


@pytest.mark.parametrize("reply", [42, False, "", "C", {"action": "adjust", "rubric": {"criteria": []}}])
def test_a_bad_answer_is_asked_again_at_no_cost(world, paused, reply):
    paid = len(world.model.requests)

    output = answer(paused, reply)

    assert asked(output)["refusal"] in asked(output)["description"].replace("\\", "")
    assert len(world.model.requests) == paid
    assert answer(paused, "A")["outcome"] == "passed"


def test_every_instruction_keeps_holding(world, paused):
    usual = world.player.aggregate
    world.player.aggregate = lambda request: usual(request) | {"revised_rubric": rubric(["A model's own idea"])}

    for reply in ("Cover the cost", "Cover the licence", "C: replication lag and backups"):
        answer(paused, reply)
    output = answer(paused, "A")

    assert list(criteria_of(world.requests("gate")[0]).values())[:-1] == [
        *CRITERIA,
        "Cover the cost",
        "Cover the licence",
    ]
    assert "restored backups" in world.requests("gate")[0].prompt
    assert [decisions(output).count(text) for text in ("Cover the cost", "Cover the licence", "replication")] == [1] * 3
    assert output["extra_explorations"] == 0


def test_exploration_may_revise_the_draft_but_not_the_approved_rubric(world):
    usual, drafts = world.player.aggregate, iter([["Sharpened"], ["Loosened"]])
    world.player.aggregate = lambda request: usual(request) | {"revised_rubric": rubric(next(drafts))}
    world.player.verdicts = ("explore", "pass")

    result = think(QUESTION, **world.settings)

    assert (result.rounds, [each["text"] for each in result.criteria]) == (2, ["Sharpened"])


def test_three_more_explorations_and_four_failed_rounds_end_capped(world, paused):
    world.player.verdicts = ("explore",)
    for topic in ("backups", "locking", "workers"):
        assert answer(paused, {"action": "explore", "text": topic})["outcome"] == "paused"

    output = answer(paused, "A")

    assert (output["outcome"], output["rounds"], output["extra_explorations"]) == ("capped", 4, 3)
    assert Path(output["run_dir"], "exploration-08.md").exists()


def test_words_survive_a_failed_revision(world, paused):
    usual, world.player.revise = world.player.revise, lambda _: Status(402, "Out of credit.")
    assert answer(paused, "Cover the cost")["outcome"] == "incomplete"

    world.player.revise = usual
    output = paused.invoke({"resume": True}, THREAD)

    assert asked(output)["rubric"]["criteria"][-1]["text"] == "Cover the cost"


def test_a_chat_message_answers_the_gate(world, paused):
    assert paused.invoke({"messages": [("user", "はい")]}, THREAD)["outcome"] == "passed"
    assert len(world.requests("frame")) == 1


@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()])
def test_with_nobody_to_ask_the_approval_is_recorded_as_automatic(world, checkpointer):
    context = Settings(**world.settings, unattended=checkpointer is not None)

    output = build_graph(checkpointer).invoke({"question": QUESTION}, THREAD, context=context)

    assert output["outcome"] == "passed"
    assert "automatically" in decisions(output)


def test_think_asks_its_callback_until_it_approves(world):
    replies, shown = iter(["Cover the cost", 42, "A"]), []

    result = think(QUESTION, **world.settings, on_approval=lambda approval: shown.append(approval) or next(replies))

    assert (result.outcome, result.criteria[-1]["text"]) == ("passed", "Cover the cost")
    assert [bool(approval["refusal"]) for approval in shown] == [False, False, True]


def test_a_paused_run_waits_for_its_answer(world):
    first = think(QUESTION, **world.settings, on_approval=lambda _: None)

    assert (first.outcome, resume("last", root=world.root).outcome) == ("paused", "paused")
    assert resume(first.run_id[:12], "A", root=world.root).outcome == "passed"
    assert len(world.requests("frame")) == 1
    with pytest.raises(UsageError, match="not at the user gate"):
        resume("last", "A", root=world.root)


def test_a_callback_that_never_makes_sense_does_not_loop_for_ever(world):
    with pytest.raises(UsageError, match="stays paused"):
        think(QUESTION, **world.settings, on_approval=lambda _: False)


def test_a_teams_own_criteria_are_kept_exactly(world, tmp_path):
    (tmp_path / "ours.txt").write_bytes("- 費用を比べる\r\n- Names an owner\r\n".encode("cp932"))
    usual = world.player.aggregate
    world.player.aggregate = lambda request: usual(request) | {"revised_rubric": rubric()}

    output = graph.invoke({"question": QUESTION}, context=Settings(**world.settings, rubric=tmp_path / "ours.txt"))

    assert [each["text"] for each in output["criteria"]] == ["費用を比べる", "Names an owner"]


def test_a_model_given_for_framing_also_revises(world):
    own = ChatOpenAI(model="gpt-5.4", base_url=world.model.url, api_key="any")
    answer = {"action": "adjust", "text": "Counts the cost", "approve": True}

    think(QUESTION, **world.settings, models={"frame": own}, on_approval=lambda _: answer)

    assert [world.requests(role)[0].model for role in ("frame", "revise", "gate")] == ["gpt-5.4", "gpt-5.4", "gpt-5.5"]
