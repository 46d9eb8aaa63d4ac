import asyncio
import json

import pytest
from langchain_core.exceptions import ContextOverflowError

from deepthink.graph import think
from deepthink.models import local
from deepthink.reports.passages import quoted_passages

pytestmark = pytest.mark.real_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = {
    "sqlite.md": "SQLite keeps the whole database in one file. Only one process can write at a time.",
    "postgresql.md": "PostgreSQL runs as a server that someone must look after. Many clients can write at once.",
    "shop.md": "Our shop stores about forty orders a day. One process writes the orders to the database.",
}


def form(field):
    schema = {"type": "object", "properties": {"answer": field}, "required": ["answer"], "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}


YES = form({"type": "string", "enum": ["yes"]})


def test_a_run_ends_with_a_report_whose_passages_are_in_their_files(tmp_path, capfd):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    result = think(
        "Should our shop use SQLite or PostgreSQL?", model=f"local:{MODEL}", docs=tmp_path, no_web=True, solo=True
    )

    assert result.outcome in ("passed", "capped", "unverified"), result.cause
    assert result.outcome != "passed" or {criterion["grade"] for criterion in result.criteria} == {"met"}
    quoted = quoted_passages(result.report)
    assert quoted
    for id, text in quoted.items():
        above = result.report[: result.report.index(f"# [{id}] ")]
        assert text in FILES[max(FILES, key=above.rfind)]
    assert capfd.readouterr().out == ""


def test_a_prompt_past_the_window_is_refused_and_not_cut():
    chat = local.load(MODEL)
    assert chat is local.load(MODEL) and chat.profile["max_input_tokens"] == 8192
    with pytest.raises(ContextOverflowError):
        chat.invoke("word " * 9000)


def test_a_cancelled_call_frees_the_model_for_the_next():
    chat = local.load(MODEL)

    async def calls():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(chat.ainvoke("word " * 7000), 0.5)
        return await chat.ainvoke("Say yes.", response_format=YES)

    reply = asyncio.run(calls())
    assert json.loads(reply.text) == {"answer": "yes"}
    assert reply.response_metadata["finish_reason"] == "stop"
    assert 0 < reply.usage_metadata["input_tokens"] < 100


def test_a_reply_that_runs_out_of_room_says_so():
    engine = local.load(MODEL).engine
    answer = engine.ask("complete", messages=[{"role": "user", "content": "Tell a story."}], schema=None, max_tokens=2)
    assert (answer["finish_reason"], answer["output_tokens"]) == ("length", 2)
