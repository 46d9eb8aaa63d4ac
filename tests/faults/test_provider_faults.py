"""What a provider can do to a whole run."""

import json
import socket
from pathlib import Path

import pytest

from support.model import Completion, Hang, Reset, Status
from support.player import CRITERIA, paragraph_ids, passage_ids
from support.script import OUTAGE, at_first
from support.world import QUESTION

every_way = pytest.mark.parametrize("way", ["python", "graph", "terminal"], indirect=True)
NOW = {"Retry-After": "0"}
CUT = "The first half of a thought"


def half(good):
    return Completion(json.dumps(good | {"conclusion": {"text": CUT, "passages": []}}), finish_reason="length")


@every_way
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")  # the SDK's, on content as blocks
def test_untidy_replies_and_passing_failures_cost_only_their_own_retries(world, script, way):
    script.faults = {
        "frame": lambda good: f'<think>Perhaps {{"rubric": {{}}}}?</think>{json.dumps(good)}',
        "explore postgres 1": lambda good: f"Here it is:\n```json\n{json.dumps(good)}\n```",
        "explore sqlite 1": lambda good: Completion([{"type": "text", "text": json.dumps(good)}]),
        "explore sqlite 2": at_first(Reset()),
        "aggregate": at_first("{}"),
        "deliberate 1 refut": at_first(Status(429, "Slow down.", NOW), OUTAGE),
        "deliberate 1 second": at_first(Status(200, {"choices": None, "error": {"code": 502, "message": "No."}}, NOW)),
        "synthesize": at_first(Completion('{"conclusion": {"text": "Half', finish_reason="length")),
        "gate": at_first("VERDICT: PASS"),
    }

    output = way.start()

    assert (output["outcome"], output["warnings"], script.paid_twice) == ("passed", [], [])
    assert (output["usage"]["calls"], output["usage"]["failed_calls"]) == (len(world.model.requests), 7)
    assert len(world.model.requests) == 11 + 7
    assert "could not be used" in world.requests("aggregate")[1].prompt


LASTING = {
    "prose": ("I would use Postgres.", "provider", "still unusable after repair"),
    "empty object": ("{}", "provider", "still unusable after repair"),
    "cut off": (half, "provider", "cut off"),
    "nothing": (Completion(None, finish_reason="length"), "provider", "cut off"),
    "refusal": (Completion(None, refusal="I cannot help."), "provider", "refused to answer"),
    "filter": (Completion(None, finish_reason="content_filter"), "provider", "content filter"),
    "too long": (Status(400, "Too long.", code="context_length_exceeded"), "provider", "does not fit the window"),
    "key": (Status(401, "Incorrect API key provided: sk-kept-secret."), "setup", "did not accept the key"),
    "credit": (Status(402, "Pay first."), "provider", "no credit"),
    "quota": (Status(429, "Over quota.", code="insufficient_quota"), "provider", "no credit"),
    "model": (Status(404, "No such model.", code="model_not_found"), "setup", "no such model"),
    "rate": (Status(429, "Slow down.", NOW), "provider", "limiting the rate"),
    "outage": (OUTAGE, "provider", "kept failing"),
}


@pytest.mark.parametrize(
    ("way", "name"),
    [
        *(("python", name) for name in LASTING),
        *((way, name) for way in ("graph", "terminal") for name in ("key", "too long", "outage")),
    ],
    indirect=["way"],
)
def test_a_lasting_failure_is_named_and_a_resume_pays_for_nothing_twice(world, script, way, monkeypatch, name):
    script.faults["synthesize"], kind, words = LASTING[name]
    monkeypatch.setenv("OPENAI_API_KEY", "sk-kept-secret")

    stopped = way.start()

    assert (stopped["outcome"], stopped["conclusion"], stopped["report_path"]) == ("incomplete", None, None)
    [message] = stopped["cause"]["message"].splitlines()
    assert stopped["cause"]["kind"] == kind
    assert message.startswith("synthesize (gpt-5.5): ") and words in message
    assert words in stopped["summary"] and f"deepthink resume {stopped['run_id']}" in stopped["summary"]
    files = [path.read_bytes() for path in Path(stopped["run_dir"]).rglob("*") if path.is_file()]
    assert not any(b"sk-kept-secret" in content for content in [*files, str(stopped).encode()])

    script.faults.clear()
    output = way.resume()

    assert (output["outcome"], output["cause"], output["warnings"], script.paid_twice) == ("passed", None, [], [])
    assert output["usage"]["calls"] == len(world.model.requests)
    assert CUT not in Path(output["report_path"]).read_text(encoding="utf-8")


@every_way
def test_with_nothing_listening_a_resume_can_name_another_server(world, script, way):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        stopped = way.start(base_url=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")

    assert stopped["outcome"] == "incomplete"
    assert "frame (gpt-5.5): could not connect to 127.0.0.1" in stopped["cause"]["message"]
    assert way.resume(base_url=world.model.url)["outcome"] == "passed"


def test_a_server_that_never_answers_leaves_the_position_provisional(world, script, way):
    script.faults["gate"] = OUTAGE
    way.start()
    script.faults["gate"] = Hang()

    stopped = way.resume(timeout=0.05)

    assert (stopped["outcome"], stopped["rounds"]) == ("incomplete", 1)
    assert "gave no answer within 0.05 s" in stopped["cause"]["message"]
    assert "provisional" in stopped["report"][:800].lower()
    assert {criterion["grade"] for criterion in stopped["criteria"]} == {None}
    script.faults.clear()
    output = way.resume(timeout=100)
    assert (output["outcome"], output["report_path"], script.paid_twice) == ("passed", stopped["report_path"], [])
    assert "provisional" not in Path(output["report_path"]).read_text(encoding="utf-8").lower()


@pytest.mark.parametrize(
    ("option", "warning"), [("response_format", "schema was put in the prompt"), ("reasoning_effort", "its default")]
)
def test_a_refused_option_is_learned_once_and_disclosed(world, script, way, option, warning):
    refusal = Status(400, f"Unsupported parameter: '{option}'.")
    world.model.reply = lambda request: refusal if option in request.body else script(request)

    output = way.start()

    assert (output["outcome"], script.paid_twice) == ("passed", [])
    assert [request.status for request in world.model.requests].count(400) == 1
    assert warning in output["warnings"][0] and warning in output["report"]


@pytest.mark.parametrize("how", ["refuses", "limits the minute", "cuts silently"])
def test_an_unannounced_window_trims_the_evidence_and_nothing_else(world, way, how):
    for number in range(60):
        lines = (
            f"Postgres write load and SQLite locking, trial t{number}x{line} of set s{line}y{number}."
            for line in range(14)
        )
        (world.root / f"notes/trial-{number}.md").write_text("\n".join(lines))
    explore, window = world.player.explore, 8192
    world.player.explore = lambda request: (
        explore(request)
        | {
            "findings": [
                {"text": f"Trial {id} bears on this.", "passages": [id], "certainty": "primary"}
                for id in passage_ids(request)[:15]
            ]
        }
    )
    world.player.queries = ("postgres t1x1 t2x1 t3x1", "sqlite locking", "trial t50x1 t51x1 t52x1", "set s1y30 s1y31")
    world.player.deliberate = lambda request, usual=world.player.deliberate: (
        usual(request) | {"objection": "The team knows only SQLite, and would have much to learn. " * 150}
    )
    if how == "limits the minute":
        too_large = Status(429, f"Request too large on tokens per min (TPM): Limit {window}, Requested 9999.")
        world.model.reply = lambda request: too_large if request.input_tokens > window else world.player(request)
    else:
        world.model.window, world.model.cuts_silently = window, how == "cuts silently"

    output = way.start()

    assert output["outcome"] == "passed"
    assert any("did not fit the model's window" in warning for warning in output["warnings"])
    assert "did not fit the model's window" in output["report"]
    for role in ("aggregate", "synthesize", "gate"):
        assert world.requests(role)[-1].input_tokens < window
    judged = world.requests("gate")[-1]
    assert QUESTION in judged.prompt and all(criterion in judged.prompt for criterion in CRITERIA)
    assert len(paragraph_ids(judged)) == 9
