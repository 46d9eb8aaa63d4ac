"""Names each model call of a run, fails the chosen ones, and counts those that were answered."""

import re
from collections import Counter
from pathlib import Path

from support.model import Status
from support.player import NO_LOOKUPS, between, round_of, step_of
from support.web import article

OUTAGE = Status(500, "The server is down.", {"Retry-After": "0"})
TOPICS = ("postgres write load", "sqlite locking", "hosting prices", "migration effort")

_FIELDS = {  # one that only this role's schema has
    "frame": "sub_questions",
    "explore": "findings",
    "aggregate": "supersedes",
    "deliberate": "missing_facts",
    "synthesize": "recommendation_changed",
    "gate": "grades",
    "revise": "in_scope",
}
_LENSES = ("principles", "refut", "second", "settle")


def stage_of(request):
    """Such as `frame`, `explore sqlite 2`, `aggregate detour`, `deliberate 1 refut` or `gate 2`."""
    role, prompt = request.role, request.prompt
    if role == "explore":
        topic = re.match(r"(?:What is known of )?(\w+)", between(prompt, "sub_question"))[1]
        return f"explore {'detour' if topic == 'Settle' else topic} {step_of(request)}"
    if role == "aggregate":
        return "aggregate detour" if "Settle the write load" in prompt else "aggregate first"
    if role == "deliberate":
        return f"deliberate {round_of(request)} {re.search('|'.join(_LENSES), between(prompt, 'lens').lower())[0]}"
    return f"{role} {round_of(request)}" if role in ("synthesize", "gate") else role


class Script:
    """Plays a run whose explorers take two steps.

    `faults` maps the start of a stage's name to a reply, or to a function of the good reply that may return None.
    """

    def __init__(self, world):
        self.faults = {}
        self.asked, self.answered = Counter(), Counter()
        self._world, self._explore = world, world.player.explore
        world.player.explore, world.web.results, world.model.reply = self._dig, self._results, self

    def __call__(self, request):
        request.role = request.role or next(role for role, field in _FIELDS.items() if f'"{field}"' in request.prompt)
        stage, good = stage_of(request), self._world.player(request)
        self.asked[stage] += 1
        fault = next((fault for start, fault in self.faults.items() if stage.startswith(start)), None)
        if (reply := fault(good) if callable(fault) else fault) is not None:
            return reply
        self.answered[stage] += 1
        return good

    @property
    def paid_twice(self):
        return sorted(stage for stage, count in self.answered.items() if count > 1)

    def _dig(self, request):
        topic = stage_of(request).split()[1]
        further = NO_LOOKUPS | {"queries": [{"text": f"{topic} benchmarks", "where": "web"}]}
        reply = self._explore(request)
        for finding in reply["findings"]:
            finding["text"] = f"A source bears on this. [{finding['passages'][0]}]"
        return reply | {"next": further if step_of(request) == 1 else None}

    def _results(self, query):
        """Each query finds a page of its own."""
        paragraphs = [
            f"This page tells what operators have learned about {query}, in production and over several years.",
            f"Whoever weighs {query} should measure first, since {query} differs much from one service to the next.",
        ]
        return [self._world.web.add_page("-".join(re.findall(r"\w+", query)), article(query, paragraphs))]


def at_first(*replies):
    """A fault that gives these replies and then heals."""
    left = list(replies)
    return lambda _: left.pop(0) if left else None


def substance(output):
    """The report without what differs between two runs of one question: ids, times and usage."""
    report = Path(output["report_path"]).read_text(encoding="utf-8").replace(output["run_id"], "RUN")
    report = re.sub(r"### Usage by role.*?(?=### Cited)", "", report, flags=re.DOTALL)
    return re.sub(r"- \*\*Usage\*\*.*|[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9:]{5})?", "", report)
