"""Going on with a higher budget, or with another model, server or key."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.language_models import SimpleChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from deepthink.graph import Settings, UsageError, build_graph, resume, think
from support.model import Completion, ModelServer
from support.player import cited
from support.script import OUTAGE, at_first, substance
from support.world import QUESTION

every_way = pytest.mark.parametrize("way", ["python", "graph", "terminal"], indirect=True)
both_ways = pytest.mark.parametrize("way", ["python", "graph"], indirect=True)


@both_ways
def test_the_budget_stops_each_phase_and_a_higher_one_goes_on(world, script, way):
    world.player.verdicts = ("explore", "pass")
    undisturbed = vars(think(QUESTION, **world.settings))
    world.model.requests.clear()
    script.answered.clear()
    # Each call uses far more than is held for it, so a raise of one call's worth reaches the next stop.
    world.model.reply = lambda request: Completion(script(request), output_tokens=20_000)

    stopped_in, limit = [], 1
    output = way.start(max_tokens=limit, max_cost=1000)
    while output["outcome"] == "incomplete" and len(stopped_in) < 40:
        assert output["cause"]["kind"] == "budget"
        assert f"budget of {limit:,} tokens" in output["cause"]["message"] and "--max-tokens" in output["summary"]
        assert output["usage"]["calls"] == len(world.model.requests)
        assert bool(output["report_path"]) == ("synthesize 1" in script.answered)
        stopped_in.append(output["cause"]["message"].split()[0])
        limit += 21_000
        output = way.resume(max_tokens=limit)

    assert set(stopped_in) == {"frame", "explore", "aggregate", "deliberate", "synthesize", "gate"}
    assert (output["outcome"], script.paid_twice) == ("passed", [])
    assert substance(output) == substance(undisturbed)


@every_way
def test_a_resume_within_the_same_budget_spends_nothing(world, script, way):
    stopped = way.start(max_cost=0.12, max_concurrency=1)
    paid = len(world.model.requests)

    again = way.resume()

    assert "budget of $0.12" in stopped["cause"]["message"] and 0 < stopped["usage"]["cost_usd"] <= 0.12
    assert (again["outcome"], again["usage"], len(world.model.requests)) == ("incomplete", stopped["usage"], paid)
    assert (way.resume(max_cost=5)["outcome"], script.paid_twice) == ("passed", [])


def test_a_budget_reached_before_a_repair_keeps_the_reply_to_be_repaired(world, script, way):
    usual = world.player.aggregate
    flawed = {"facts": [cited("Nothing shows this.", ["E99"])]}
    world.player.aggregate = lambda request: (
        usual(request) if "E99" in request.prompt else Completion(usual(request) | flawed, output_tokens=90_000)
    )

    assert way.start(max_tokens=100_000)["cause"]["message"].startswith("aggregate")
    assert way.resume(max_tokens=900_000)["outcome"] == "passed"
    assert ["E99" in request.prompt for request in world.requests("aggregate")] == [False, True]


@every_way
def test_another_model_and_server_take_over_and_the_report_names_who_judged(world, script, way):
    script.faults["gate"] = at_first(*[OUTAGE] * 10)
    way.start(model="first")

    with ModelServer(script) as other:
        assert way.resume(model="second", base_url=other.url)["outcome"] == "incomplete"
        output = way.resume()

    assert (output["outcome"], script.paid_twice, output["usage"]["cost_usd"]) == ("passed", [], None)
    assert {(request.role, request.model) for request in other.requests} == {("gate", "second")}
    [line] = [line for line in substance(output).splitlines() if line.startswith("Judged by `second`")]
    assert "`first`" in line and "same model" not in line


@both_ways
@pytest.mark.parametrize("where", ["api_key", "OPENAI_API_KEY", "DEEPTHINK_API_KEY"])
def test_a_revoked_key_is_replaced_at_the_resume(world, script, way, where):
    def giving(key):
        if where == "api_key":
            return {"api_key": key}
        (world.root / ".env").write_text(f"{where}={key}\n")
        return {}

    world.model.key = "sk-old-key"
    script.faults["aggregate"] = lambda _: setattr(world.model, "key", "sk-new-key")

    assert way.start(**giving("sk-old-key"))["cause"]["kind"] == "setup"
    assert (way.resume(**giving("sk-new-key"))["outcome"], script.paid_twice) == ("passed", [])


def test_a_model_given_to_a_paused_run_holds_after_the_answer(world):
    think(QUESTION, **world.settings, on_approval=lambda _: None)

    assert resume("last", root=world.root, gate_model="stronger").outcome == "paused"
    assert resume("last", "A", root=world.root).outcome == "passed"
    assert world.requests("gate")[0].model == "stronger"


def test_a_model_given_to_a_paused_thread_holds_after_the_answer(world):
    durable = build_graph(InMemorySaver()).with_config(configurable={"thread_id": "one"})
    durable.invoke({"question": QUESTION}, context=Settings(**world.settings))

    assert durable.invoke({"resume": True}, context=Settings(gate_model="stronger"))["outcome"] == "paused"
    assert durable.invoke(Command(resume="A"))["outcome"] == "passed"
    assert world.requests("gate")[0].model == "stronger"


def test_resuming_a_finished_run_leaves_the_users_notes_in_its_report(world):
    done = think(QUESTION, **world.settings)
    report = Path(done.report_path)
    report.write_text("My notes.")

    assert resume("last", root=world.root) == done
    assert report.read_text() == "My notes."
    report.unlink()
    assert resume("last", root=world.root).report == report.read_text(encoding="utf-8") == done.report
    assert len(world.model.requests) == done.usage["calls"]


@pytest.fixture
def own_model(script):
    class OwnModel(SimpleChatModel):
        _llm_type: str = "own"

        def _call(self, messages, *_, **__):
            reply = script(SimpleNamespace(role=None, prompt="\n\n".join(message.text for message in messages)))
            if isinstance(reply, Exception):
                raise reply
            return json.dumps(reply)

    return OwnModel()


def test_a_users_own_model_may_raise_anything_and_go_on(world, script, own_model):
    script.faults = {"deliberate 1 refut": KeyError("lens"), "gate": OSError("The GPU fell off the bus.")}

    stopped = think(QUESTION, **world.settings, models=own_model)

    assert (stopped.outcome, stopped.cause["kind"], stopped.deliberators) == ("incomplete", "provider", 2)
    assert "gate (OwnModel)" in stopped.cause["message"] and "fell off the bus" in stopped.cause["message"]
    script.faults.clear()
    result = resume("last", root=world.root, models=own_model)
    assert (result.outcome, result.usage["cost_usd"], script.paid_twice) == ("passed", None, [])
    assert not world.model.requests


def test_a_run_on_a_users_own_model_never_falls_to_the_default_one(world, script, own_model):
    script.faults["gate"] = at_first(RuntimeError("Out of memory."))
    think(QUESTION, **world.settings, models=own_model)

    with pytest.raises(UsageError, match="models="):
        resume("last", root=world.root)
    with pytest.raises(UsageError, match="models="):
        think("And with one writer?", root=world.root, follows="last")

    assert not world.model.requests
    assert resume("last", root=world.root, model="gpt-5.5").outcome == "passed"


def test_a_callback_that_raises_loses_no_work(world, script):
    def on_event(event):
        if event["type"] == "lens":
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        think(QUESTION, **world.settings, on_event=on_event, max_concurrency=1)
    in_flight = [stage for stage in script.answered if stage.startswith("deliberate")][1:]

    assert resume("last", root=world.root).outcome == "passed"
    assert set(script.paid_twice) <= set(in_flight)
