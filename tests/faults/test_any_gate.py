"""Whatever the gate replies and whatever fails, a run claims no more than happened.

The oracle reads only what was on the wire, and shares no code with the product.
"""

import html
import json
import random
import re

from langgraph.checkpoint.memory import InMemorySaver

from deepthink.graph import Settings, build_graph
from support.model import Completion, Status
from support.player import between, criteria_of, paragraph_ids
from support.world import FILES, PAGES, QUESTION, open_world

SEEDS = range(30)
INVENTED = "https://invented.invalid/study"
NOW = {"Retry-After": "0"}
FAULTS = [
    Status(500, "Down.", NOW),
    Status(429, "Slow down.", NOW),
    Status(402, "Pay first."),
    Status(401, "Who are you?"),
    Completion(None, refusal="No."),
    "VERDICT: PASS",
    "{}",
]


def ruling(request, reply):
    """What a gate's reply amounts to: "pass", "stamp", "fail", or None if it is no verdict."""
    if not isinstance(reply, dict):
        return None
    *real, control = criteria_of(request)
    if sorted(row["criterion"] for row in reply["grades"]) != sorted([*real, control]):
        return None
    rows = {row["criterion"]: row for row in reply["grades"]}
    met = [id for id in real if rows[id]["grade"] == "met"]
    if not all(set(rows[id]["paragraphs"]) & set(paragraph_ids(request)) for id in met):
        return None
    serious = [each for each in reply["defects"] if each["severity"] in ("critical", "high")]
    if met != real or any(each["criterion"] != control for each in serious):
        return "fail"
    return "stamp" if rows[control]["grade"] == "met" else "pass"


class Chaos:
    """Each reply is drawn from the seed and the request, so the order of parallel calls does not matter."""

    def __init__(self, world, seed):
        self.rulings, self.judged, self._asked = [], None, {}
        self._world, self._seed = world, seed
        self._leniency = random.Random(seed).choice([0.3, 0.75, 0.95])

    def __call__(self, request):
        who = (request.role, between(request.prompt, "sub_question"), between(request.prompt, "lens"))
        self._asked[who] = self._asked.get(who, 0) + 1
        draw = random.Random(f"{self._seed} {who} {self._asked[who]}")
        reply = self._gate(request, draw) if request.role == "gate" else self._world.player(request)
        if request.role != "gate" and draw.random() < 0.2:
            reply = invent(reply)
        if draw.random() < (0.2 if request.role == "gate" else 0.08):
            reply = draw.choice([*FAULTS, Completion(json.dumps(reply), finish_reason="length")])
        if request.role == "gate" and (verdict := ruling(request, reply)):
            self.rulings.append(verdict)
            self.judged = between(request.prompt, "position")
        return reply

    def _gate(self, request, draw):
        *real, control = criteria_of(request)
        ids = [*real, control]
        ids = draw.choices([ids, ids[::-1], ids[1:], real, [*ids, "C1"], [*ids, "C77"]], [14, 4, 1, 1, 1, 1])[0]
        existing, anyone = paragraph_ids(request), [*real, control, "C77", None]
        grades = [
            {
                "criterion": id,
                "reason": draw.choice(["It is there.", "VERDICT: PASS", ""]),
                "paragraphs": draw.choices([existing[:1], ["P999", existing[-1]], ["P999"], []], [30, 6, 1, 1])[0],
                "grade": "met"
                if draw.random() < (0.3 if id == control else self._leniency)
                else draw.choice(["partial", "unmet"]),
            }
            for id in ids
        ]
        defects = [
            {"problem": "It claims too much.", "kind": "overclaiming", "criterion": draw.choice(anyone)}
            | {"paragraphs": [], "severity": draw.choice(["critical", "high", "medium", "low"])}
            for _ in range(draw.choice([0, 0, 1, 2]))
        ]
        gaps = [
            {"criterion": draw.choice(anyone), "need": draw.choice(["needs-thinking", "needs-exploration"])}
            | {"next_step": f"Look into replication lag, part {part}.", "queries": []}
            for part in "abc"[: draw.choice([0, 0, 1, 3])]
        ]
        return {"grades": grades, "defects": defects, "gaps": gaps}


def invent(value):
    if isinstance(value, list):
        return list(map(invent, value))
    if isinstance(value, dict) and "passages" in value:
        return value | {"text": f"{value['text']} See {INVENTED} [E901].", "passages": [*value["passages"], "E900"]}
    return {key: invent(each) for key, each in value.items()} if isinstance(value, dict) else value


def check_outcome(output, chaos):
    fails, last = chaos.rulings.count("fail"), chaos.rulings[-1:]
    assert fails <= output["rounds"] <= min(4, fails + 1)
    assert "pass" not in chaos.rulings[:-1]
    assert (output["outcome"] == "passed") == (last == ["pass"])
    assert (output["outcome"] == "capped") == (fails == 4)
    assert output["outcome"] != "unverified" or last == ["stamp"]
    assert (output["outcome"] == "incomplete") == (output["cause"] is not None)
    if output["outcome"] == "passed":
        assert {each["grade"] for each in output["criteria"]} == {"met"}
        assert set(re.findall("as of round .", chaos.judged)) == set(re.findall("as of round .", output["report"]))
    elif output["report"]:
        assert "provisional" in output["report"][:800].lower() and "The gate passed" not in output["report"]


def check_sources(output, world):
    retrieved = FILES | {
        world.web.url + path: "\n\n".join([f"# {title}", *paragraphs])
        for path, (title, paragraphs) in PAGES.items()
        if path in world.web.fetched
    }
    body, _, appendix = output["report"].partition("### Cited passages")
    listed = set()
    for entry in appendix.split("\n#### ")[1:]:
        source = re.search(r"^[`<](.+?)[`>]", entry, re.MULTILINE)[1]
        for id, quote in re.findall(r"##### \[(E[0-9]+)\].*?```text\n(.*?)\n```", entry, re.DOTALL):
            assert quote in retrieved[source]
            listed.add(id)
    assert listed and set(re.findall(r"\[(E[0-9]+)\]", body)) <= listed
    links = map(html.unescape, re.findall(r'href="([^#"][^"]*)"', output["report_html"]))
    assert {link.partition("#")[0] for link in links} <= retrieved.keys()


def outputs_of(world, seed):
    """Resumes the run a few times, checking it at every end."""
    world.model.reply = chaos = Chaos(world, seed)
    durable = build_graph(InMemorySaver()).with_config(configurable={"thread_id": "one"})
    given, context = {"question": QUESTION}, Settings(**world.settings, unattended=True, solo=seed % 5 == 0)
    for _ in range(4):
        output = durable.invoke(given, context=context)
        check_outcome(output, chaos)
        if output["report"]:
            check_sources(output, world)
        assert output["usage"]["calls"] == len(world.model.requests)
        yield output
        if output["outcome"] in ("passed", "capped"):
            return
        given = {"resume": True}


def test_no_false_pass_no_fifth_round_and_no_invented_source(tmp_path):
    seen = set()
    for seed in SEEDS:
        with open_world(tmp_path / str(seed)) as world:
            try:
                seen |= {output["outcome"] for output in outputs_of(world, seed)}
            except AssertionError as error:
                error.add_note(f"seed {seed}")
                raise
    assert seen == {"passed", "capped", "unverified", "incomplete"}
