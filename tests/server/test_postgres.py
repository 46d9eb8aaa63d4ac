"""A PostgreSQL checkpointer and store from Python: one graph pauses, and another, in another folder, goes on."""

import asyncio

import pytest
from langgraph.types import Command

from deepthink.graph import Settings, build_graph
from support.world import QUESTION

pytest.importorskip("langgraph.checkpoint.postgres", reason="needs the postgres extra")

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres import AsyncPostgresStore, PostgresStore

# PostgreSQL cannot hold a NUL.
INPUT = {
    "question": f"{QUESTION}\0",
    "documents": [{"name": "ops.md", "text": "Nobody here has measured replication lag or restored\0 backups."}],
}


def elsewhere(world, tmp_path):
    world.player.verdicts = ("explore", "pass")
    return Settings(root=tmp_path)


def check(output, world):
    assert (output["outcome"], output["rounds"], len(world.requests("frame"))) == ("passed", 2, 1)
    assert "Nobody here has measured replication lag" in world.requests("explore")[-1].prompt


def test_sync(database_url, world, tmp_path):
    thread = {"configurable": {"thread_id": "sync"}}

    def leg(input, settings):
        with (
            PostgresSaver.from_conn_string(database_url) as saver,
            PostgresStore.from_conn_string(database_url) as store,
        ):
            saver.setup()
            store.setup()
            return build_graph(saver, store=store).invoke(input, thread, context=settings)

    assert leg(INPUT, Settings(**world.settings))["outcome"] == "paused"
    check(leg(Command(resume="A"), elsewhere(world, tmp_path)), world)


def test_async(database_url, world, tmp_path):
    thread = {"configurable": {"thread_id": "async"}}

    async def leg(input, settings):
        async with (
            AsyncPostgresSaver.from_conn_string(database_url) as saver,
            AsyncPostgresStore.from_conn_string(database_url) as store,
        ):
            await saver.setup()
            await store.setup()
            return await build_graph(saver, store=store).ainvoke(input, thread, context=settings)

    assert asyncio.run(leg(INPUT, Settings(**world.settings)))["outcome"] == "paused"
    check(asyncio.run(leg(Command(resume="A"), elsewhere(world, tmp_path))), world)
