"""Many calls, runs and event loops at one server."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from blockbuster import blockbuster_ctx
from langgraph.graph import START, MessagesState, StateGraph

from support.asking import GOOD, Asker
from support.model import Hang, in_turn


def most_at_once(requests):
    return max(sum(other.started <= request.started < other.finished for other in requests) for request in requests)


def test_with_no_limit_every_call_runs_at_once(asker, server):
    everyone = threading.Barrier(120, timeout=60)
    server.reply = lambda _: everyone.wait() >= 0 and GOOD
    assert [reply.answer for reply in asker.together(120)] == ["yes"] * 120


def test_the_limit_holds_across_runs_on_different_loops(server, tmp_path):
    server.reply = lambda _: time.sleep(0.02) or GOOD

    def run(number):
        with closing(Asker(tmp_path / str(number), server.url)) as asker:
            return [reply.answer for reply in asker.together(4, max_concurrency=2)]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, range(3))) == [["yes"] * 4] * 3
    assert most_at_once(server.requests) <= 2


def test_waiting_for_a_turn_is_untimed(asker, server):
    server.reply = lambda _: time.sleep(0.2) or GOOD
    asker.together(8, max_concurrency=1, timeout=1.2)
    assert [call["ok"] for call in asker.log.calls] == [True] * 8


def test_a_servers_own_queue_is_not_a_timeout(asker, server):
    one_at_a_time = threading.Lock()

    def reply(_):
        with one_at_a_time:
            time.sleep(0.2)
        return GOOD

    server.reply = reply
    asker.together(8, timeout=1.2)
    assert [call["ok"] for call in asker.log.calls] == [True] * 8


def test_a_cancelled_call_gives_up_its_turn(asker, server):
    hang = Hang()
    server.reply = in_turn(hang, GOOD)

    async def cancel_then_ask():
        tasks = [asyncio.create_task(asker.aask(max_concurrency=1)) for _ in range(3)]
        await asyncio.to_thread(hang.reached.wait, 30)
        for task in tasks:
            task.cancel()
        return await asyncio.wait_for(asker.aask(max_concurrency=1), 30)

    assert asker.run(cancel_then_ask()).model_dump() == GOOD


def test_nothing_blocks_the_event_loop(asker):
    with blockbuster_ctx():
        assert asker.ask().model_dump() == GOOD


def test_a_messages_stream_gets_no_json_and_makes_no_streaming_request(asker, server):
    async def node(_):
        return {"messages": [("ai", (await asker.aask()).answer)]}

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile()

    async def streamed():
        return [message.text async for message, _ in graph.astream({"messages": []}, stream_mode="messages")]

    assert set(asker.run(streamed())) <= {"yes"}
    assert [request.body.get("stream") for request in server.requests] == [False]
