import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from deepthink.graph import Settings, build_graph, resume, think
from support.processes import Process
from support.script import Script
from support.world import QUESTION


class FromPython:
    def __init__(self, world):
        self.world = world

    def start(self, **settings):
        return vars(think(QUESTION, **self.world.settings | settings))

    def resume(self, **settings):
        return vars(resume("last", root=self.world.root, **settings))


class OnAGraph:
    def __init__(self, world):
        self.world = world
        self._graph = build_graph(InMemorySaver()).with_config(configurable={"thread_id": "one"})

    def start(self, **settings):
        context = Settings(**self.world.settings | settings, unattended=True)
        return self._graph.invoke({"question": QUESTION}, context=context)

    def resume(self, **settings):
        return self._graph.invoke({"resume": True}, context=Settings(**settings))


class InATerminal:
    """Checks each exit status against the outcome."""

    def __init__(self, world):
        self.world = world

    def start(self, **settings):
        return self._run(QUESTION, **settings)

    def resume(self, **settings):
        return self._run("resume", "last", **settings)

    def _run(self, *arguments, **settings):
        flags = (f"--{name.replace('_', '-')}={value}" for name, value in settings.items())
        done = Process(self.world, *arguments, *flags, "--json").finish()
        output = json.loads(done.stdout)
        is_setup = output["cause"] and output["cause"]["kind"] == "setup"
        assert done.returncode == (2 if is_setup else {"passed": 0, "incomplete": 4}[output["outcome"]])
        return output


@pytest.fixture
def script(world):
    return Script(world)


@pytest.fixture
def way(world, request):
    """From Python, unless the test is parametrized with another way in."""
    ways = {"python": FromPython, "graph": OnAGraph, "terminal": InATerminal}
    return ways[getattr(request, "param", "python")](world)
