"""`deepthink mcp`, driven by the official client over stdio."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from support.model import Hang
from support.world import QUESTION


class Assistant:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def status(self, tool, **arguments):
        return json.loads(await self.call(tool, **arguments))

    async def settled(self, tool, **arguments):
        status = await self.status(tool, **arguments)
        while status["status"] == "working":
            status = await self.status("follow_progress", run=status["run_id"])
        return status


@asynccontextmanager
async def assistant_in(world, *flags):
    command, *arguments = world.command("mcp", *flags)
    server = StdioServerParameters(command=command, args=arguments, env=world.variables, cwd=world.root)
    async with Client(server) as client:
        yield Assistant(client)


def test_a_whole_run_that_outlives_its_server(world):
    synthesize, hang = world.player.synthesize, Hang()
    world.player.synthesize = lambda _: hang

    async def drive():
        async with assistant_in(world) as assistant:
            paused = await assistant.settled("start_question", question=QUESTION)
            run = paused["run_id"]
            assert paused["status"] == "paused"
            assert any("sqlite locking" in line for line in paused["progress"])
            assert "Estimate for one round" in await assistant.call("read_rubric", run=run)
            assert "no report yet" in await assistant.refusal("get_report", run=run)
            assert "what is missing" in await assistant.refusal("answer_gate", run=run, action="explore")
            await assistant.settled("answer_gate", run=run, action="adjust", text="Counts the cost")
            assert "Counts the cost" in await assistant.call("read_rubric", run="last")

            await assistant.call("answer_gate", run=run, action="approve")
            assert await asyncio.to_thread(hang.reached.wait, 120)
            working = await assistant.status("follow_progress", run=run, after=paused["after"], wait_seconds=0)
            assert working["status"] == "working" and "Done: Refutation" in working["progress"]
            assert "Framing the question" not in working["progress"]
            assert "is working" in await assistant.refusal("resume_run", run=run)

        world.player.synthesize = synthesize
        async with assistant_in(world) as assistant:
            assert (await assistant.status("list_runs"))["runs"][0]["outcome"] == "interrupted"
            assert (await assistant.settled("resume_run", run=run))["status"] == "passed"
            assert "Use Postgres" in await assistant.call("get_report", run=run)

    asyncio.run(drive())
    assert len(world.requests("deliberate")) == 3


def test_a_caller_cannot_choose_the_server_the_budget_or_an_outside_folder(world, tmp_path):
    async def drive():
        async with assistant_in(world, "--max-tokens", "1") as assistant:
            wishes = {"max_tokens": 10**7, "max_cost": 99, "base_url": f"{world.model.url}/other"}
            stopped = await assistant.settled("start_question", question=QUESTION, **wishes)
            assert stopped["cause"]["kind"] == "budget"
            assert (await assistant.settled("resume_run", run="last", **wishes))["cause"]["kind"] == "budget"
            for docs in (str(tmp_path), "../"):
                assert "outside" in await assistant.refusal("start_question", question=QUESTION, docs=[docs])
            assert "is empty" in await assistant.refusal("start_question", question=" ")

    asyncio.run(drive())
    assert not world.requests("explore")
    assert not any("other" in path for path in world.model.probes)


def test_without_the_extra_it_says_how_to_install_it():
    program = "import sys; sys.modules['mcp'] = None; from deepthink.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "mcp"], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert '".[mcp]"' in done.stderr
