"""langgraph.json on a real `langgraph dev`, with blocking detection on, through langgraph_sdk."""

import base64
import io
import re
from pathlib import Path

import docx
import pytest

from support.callers import MODEL_KEY, Thread, operator
from support.model import ModelServer, Status
from support.player import CRITERIA
from support.servers import CHECKOUT, GRAPH, langgraph_dev
from support.world import QUESTION

OPERATOR_BUDGET = 5


@pytest.fixture(scope="module")
def server(shared_world):
    with langgraph_dev(shared_world.root, operator(shared_world, max_cost=OPERATOR_BUDGET)) as server:
        yield server


@pytest.fixture
def thread(server, world):
    return Thread(server.client())


def prompts(world):
    return "\n".join(request.prompt for request in world.model.requests)


def test_a_question_runs_to_the_gate_and_on_to_the_report(thread, world):
    assert thread.ask()["outcome"] == "paused"
    assert all(criterion in thread.asked["description"] for criterion in CRITERIA)
    assert not world.requests("deliberate")

    output = thread.answer({"action": "approve"})

    assert output["outcome"] == "passed"
    assert "SQLite allows one writer at a time" in output["report"]
    assert "Use Postgres" in output["report_html"]
    assert Path(output["report_path"]).read_text(encoding="utf-8") == output["report"]


def test_the_example_in_the_docs(server, world, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/studio.md").read_text(encoding="utf-8"), re.DOTALL)

    exec(example.replace("http://127.0.0.1:2024", server.url), {})

    assert "Use Postgres" in capsys.readouterr().out


def test_three_more_explorations_and_four_failed_rounds_end_capped(thread, world):
    world.player.verdicts = ("explore",)
    thread.ask()
    for topic in ("backups", "locking", "workers"):
        assert thread.answer({"action": "explore", "text": topic})["outcome"] == "paused"

    output = thread.answer("A")

    assert (output["outcome"], output["rounds"], output["extra_explorations"]) == ("capped", 4, 3)


def test_progress_reaches_the_custom_stream_and_only_the_summary_the_chat(thread):
    parts = list(
        thread.client.runs.stream(
            thread.id,
            GRAPH,
            input={"messages": [{"role": "user", "content": QUESTION}]},
            context={"unattended": True},
            stream_mode=["custom", "messages-tuple"],
        )
    )

    events = [part.data for part in parts if part.event == "custom"]
    phases = [event["phase"] for event in events if event["type"] == "phase"]
    assert phases == ["frame", "explore", "aggregate", "approve", "deliberate", "synthesize", "gate", "report"]
    assert {event["type"] for event in events} == {"run", "phase", "explorer", "panel", "lens", "gate", "usage"}
    assert {event["number"] for event in events if event["type"] == "explorer"} == {1, 2}
    assert [part.data[0]["content"] for part in parts if part.event == "messages"] == [thread.values["summary"]]


def test_agent_inbox_can_respond_edit_and_accept(thread):
    thread.ask()
    thread.answer([{"type": "response", "args": "Cover the cost"}])
    request = thread.asked["action_request"]
    edited = {name: text.replace("Cover the cost", "Cover the licence") for name, text in request["args"].items()}

    output = thread.answer([{"type": "edit", "args": {**request, "args": edited}}])

    assert (output["outcome"], output["criteria"][-1]["text"]) == ("passed", "Cover the licence")
    thread.ask()
    assert thread.answer([{"type": "accept", "args": request}])["outcome"] == "passed"


def test_an_answer_that_is_not_understood_leaves_the_thread_usable(thread):
    thread.ask()
    assert thread.answer(42)["outcome"] == "paused"
    assert thread.asked["refusal"]
    assert thread.answer("はい")["outcome"] == "passed"


def test_a_chat_answers_the_gate_and_follows_up(thread, world):
    thread.say(QUESTION)
    first = thread.say("yes")
    assert first["messages"][-1]["content"] == first["summary"]

    assert thread.say("And with only one writer?")["outcome"] == "paused"
    second = thread.say("A")

    assert first["conclusion"] in world.requests("frame")[-1].prompt
    assert (second["outcome"], second["usage"]["calls"]) == ("passed", first["usage"]["calls"])
    assert second["run_id"] != first["run_id"]
    assert Path(first["report_path"]).read_text(encoding="utf-8") == first["report"]


def test_documents_sent_with_the_question_are_evidence(thread, world):
    word, file = docx.Document(), io.BytesIO()
    word.add_paragraph("Our own test of SQLite locking stalled at forty writers.")
    word.save(file)
    documents = [
        {"name": "load.md", "text": "Postgres took our write load of 900 rows a second."},
        {"name": "../test.docx", "base64": base64.b64encode(file.getvalue()).decode()},
    ]

    output = thread.send({"question": QUESTION, "documents": documents}, context={"unattended": True, "no_web": True})

    assert output["outcome"] == "passed"
    assert "900 rows a second" in output["report"]
    assert "stalled at forty writers" in output["report"]
    assert not world.web.queries


@pytest.mark.parametrize(
    ("input", "cause"),
    [
        ({"question": " "}, "question"),
        ({"resume": True}, "no run to resume"),
        ({"question": QUESTION, "documents": [{"name": "a.txt", "text": "a"}] * 51}, "at most 50"),
    ],
)
def test_bad_input_is_refused_with_its_cause(thread, world, input, cause):
    with pytest.raises(Exception, match=cause):
        thread.send(input)
    assert not world.model.requests
    assert thread.ask()["outcome"] == "paused"


def test_a_wrong_key_stops_the_run_and_is_not_shown(thread, world, monkeypatch):
    monkeypatch.setattr(world.model, "key", "sk-another")

    output = thread.ask()

    assert (output["outcome"], output["cause"]["kind"]) == ("incomplete", "setup")
    assert "OPENAI_API_KEY" in output["cause"]["message"]
    assert MODEL_KEY not in str(thread.values)


def test_a_run_goes_on_after_an_outage_and_pays_for_nothing_twice(thread, world):
    world.player.gate = lambda _: Status(503, headers={"Retry-After": "0"})
    output = thread.ask(unattended=True)
    assert (output["outcome"], output["cause"]["kind"]) == ("incomplete", "provider")
    del world.player.gate
    world.model.requests.clear()

    assert thread.send({"resume": True})["outcome"] == "passed"
    assert [request.role for request in world.model.requests] == ["gate"]


def test_a_spent_budget_is_raised_only_as_far_as_the_operators(thread, world):
    output = thread.ask(unattended=True, max_cost=0.2)
    assert (output["outcome"], output["cause"]["kind"]) == ("incomplete", "budget")

    output = thread.send({"resume": True}, context={"max_cost": 1000})

    assert (output["outcome"], len(world.model.requests)) == ("passed", 9)
    assert thread.values["settings"]["max_cost"] == OPERATOR_BUDGET
    assert any("max_cost" in warning for warning in output["warnings"])


def test_the_form_shows_just_what_a_caller_may_set(thread):
    [assistant] = thread.client.assistants.search(metadata={"created_by": "system"})
    schemas = thread.client.assistants.get_schemas(assistant["assistant_id"])

    form = schemas["context_schema"]["properties"]
    assert {name for name in form if not name.endswith("model")} == {
        *("effort", "solo", "lenses", "language", "rubric_text", "unattended", "max_cost", "max_tokens"),
        *("no_local", "no_web", "url", "allow_domains", "deny_domains"),
    }
    assert all(field["description"] for field in form.values())
    assert form["max_cost"]["default"] == OPERATOR_BUDGET
    assert set(schemas["input_schema"]["properties"]) == {"question", "messages", "documents", "resume"}
    defaults = {name: field["default"] for name, field in form.items()}
    output = thread.ask(**defaults)
    assert (output["outcome"], output["warnings"]) == ("paused", [])


@pytest.mark.parametrize("way", ["context", "configurable", "assistant"])
def test_forbidden_settings_have_no_effect(thread, world, tmp_path, way):
    (tmp_path / "rubric.md").write_text("- Names the server's own criterion\n")
    with ModelServer() as other:
        wishes = {
            **{"base_url": other.url, "api_key": "sk-callers", "search": "tavily", "search_url": other.url},
            **{"tavily_api_key": "tvly-callers", "databases": ["arxiv"], "url": [f"{other.url}/page"]},
            **{"allow_hosts": [f"127.0.0.1:{other.server_port}"], "docs": [str(world.root)], "no_local": False},
            **{"root": str(tmp_path), "cache_dir": str(tmp_path), "rubric": str(tmp_path / "rubric.md")},
            **{"model": "local:/nowhere", "gate_model": "unpriced-model", "max_cost": 1e6, "max_tokens": 10**9},
            **{"timeout": 0.0001, "context_window": 1, "max_concurrency": 0, "unattended": True},
        }
        if way == "assistant":
            options = {"assistant": thread.client.assistants.create(GRAPH, context=wishes)["assistant_id"]}
        else:
            options = {"context": wishes} if way == "context" else {"config": {"configurable": wishes}}

        output = thread.send({"question": QUESTION}, **options)

        assert (output["outcome"], other.requests, other.probes) == ("passed", [], [])
    used = {(request.model, request.headers["Authorization"]) for request in world.model.requests}
    assert used == {("gpt-5.5", f"Bearer {MODEL_KEY}")}
    assert "twelve workers" not in prompts(world)
    assert "own criterion" not in prompts(world)
    assert [path.name for path in tmp_path.iterdir()] == ["rubric.md"]
    settings = thread.values["settings"]
    assert (settings["max_cost"], settings["max_tokens"]) == (OPERATOR_BUDGET, 3_000_000)


def test_a_callers_model_lasts_past_the_gate(thread, world):
    thread.ask(model="gpt-5-mini")
    thread.answer("A")
    assert {request.model for request in world.model.requests} == {"gpt-5-mini"}


def test_the_operator_names_a_project_in_one_variable(world, tmp_path):
    with langgraph_dev(tmp_path / "server", operator(world, root=world.root)) as server:
        output = Thread(server.client()).ask(unattended=True)

    assert "twelve workers" in prompts(world)
    assert Path(output["report_path"]).is_relative_to(world.root)
