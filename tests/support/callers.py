"""A server's users, and the operator's environment."""

from support.environment import with_only
from support.servers import GRAPH
from support.world import QUESTION

KEYS = {"alice": "alice-0123456789abcdef", "bob": "bob-0123456789abcdef"}
MODEL_KEY = "sk-operator-0123456789"


def operator(world, **settings):
    """A server's variables: the world's addresses and these settings, and none of the developer's own."""
    values = {
        "base_url": world.model.url,
        "server_keys": [f"{name}:{key}" for name, key in KEYS.items()],
        "cache_dir": world.root.parent / "cache",
        **world.web.settings,
        **settings,
    }
    return with_only(values) | {"OPENAI_API_KEY": MODEL_KEY}


class Thread:
    """One thread, through langgraph_sdk."""

    def __init__(self, client, id=None):
        self.client = client
        self.id = id or client.threads.create()["thread_id"]

    def send(self, input=None, assistant=GRAPH, **options):
        return self.client.runs.wait(self.id, assistant, input=input, **options)

    def ask(self, question=QUESTION, **context):
        return self.send({"question": question}, context=context)

    def answer(self, reply):
        return self.send(command={"resume": reply})

    def say(self, text):
        return self.send({"messages": [{"role": "user", "content": text}]})

    def begin(self, **options):
        """Returns the server's id for the run, without waiting."""
        return self.client.runs.create(self.id, GRAPH, **options)["run_id"]

    @property
    def values(self):
        return self.client.threads.get_state(self.id)["values"]

    @property
    def asked(self):
        """What the user gate shows."""
        [task] = self.client.threads.get_state(self.id)["tasks"]
        return task["interrupts"][0]["value"]
