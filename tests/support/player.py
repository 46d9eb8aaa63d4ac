"""Plays every role from the request's text alone, as a model would."""

import re

CRITERIA = [
    "Compares Postgres and SQLite on write load",
    "Answers the objection that the team knows only SQLite",
    "Recommends one and says what would reverse it",
]
NO_LOOKUPS = {"queries": [], "read_more": [], "links": [], "files": [], "calculations": []}


def passage_ids(request):
    return re.findall(r'<passage id="(E[0-9]+)"', request.prompt)


def paragraph_ids(request):
    return re.findall(r'<paragraph id="(P[0-9]+)"', request.prompt)


def criteria_of(request):
    """Id to text, the gate's control included."""
    rubric = between(request.prompt, "rubric")
    return dict(re.findall(r"^(C[0-9]+): (.*?)(?: \| Met when: .*)?$", rubric, re.MULTILINE))


def between(text, tag):
    found = re.search(rf"<{tag}\b[^>]*>\n(.*?)\n</{tag}>", text, re.DOTALL)
    return found[1] if found else ""


def step_of(request):
    return int(re.search(r"This is step ([0-9]+)", request.prompt)[1])


def round_of(request):
    """The player writes each round's number into the position."""
    written = max(map(int, re.findall(r"as of round ([0-9])", request.prompt)), default=0)
    return written if request.role == "gate" else written + 1


def rubric(criteria=CRITERIA):
    return {
        "goal": "Choose a database.",
        "in_scope": ["Postgres and SQLite"],
        "out_of_scope": [],
        "premises": [],
        "criteria": [{"text": text, "check": "The answer says so."} for text in criteria],
    }


def cited(text, passages=()):
    return {"text": text, "passages": list(passages)}


def grades(request, unmet=(), control="unmet"):
    """A gate reply that meets every criterion but those named. The control is the last one."""
    *real, control_id = criteria_of(request)
    given = {id: "unmet" if id in unmet else "met" for id in real} | {control_id: control}
    rows = [
        {
            "criterion": id,
            "reason": "It is there." if grade == "met" else "It is missing.",
            "paragraphs": paragraph_ids(request)[-1:] if grade == "met" else [],
            "grade": grade,
        }
        for id, grade in given.items()
    ]
    return {"grades": rows, "defects": [], "gaps": []}


class Player:
    """`verdicts` names the gate's mood in each round, the last one repeating: pass, think, explore or stamp.

    Replace a role by assigning to it: `player.gate = lambda request: ...`.
    """

    def __init__(self, verdicts=("pass",), queries=("postgres write load", "sqlite locking")):
        self.verdicts = verdicts
        self.queries = queries

    def __call__(self, request):
        return getattr(self, request.role)(request)

    def frame(self, request):
        return {
            "background": "The team must pick a database.",
            "rubric": rubric(),
            "sub_questions": [{"question": f"What is known of {query}?", "queries": [query]} for query in self.queries],
            "extra_lenses": [],
        }

    def explore(self, request):
        findings = [
            cited("A source bears on this.", [id]) | {"certainty": "primary"} for id in passage_ids(request)[:3]
        ]
        return {"findings": findings, "gaps": [], "next": None}

    def aggregate(self, request):
        facts = [cited("A source establishes this.", [id]) for id in passage_ids(request)[-60:]]
        empty = {name: [] for name in ("uncertain", "conflicts", "closes", "supersedes")}
        return {"facts": facts, "gaps": ["The real load is unknown."], "revised_rubric": None, **empty}

    def revise(self, request):
        return rubric([*criteria_of(request).values(), between(request.prompt, "requested_change")])

    def deliberate(self, request):
        return {
            "premises": ["The load will grow."],
            "reasoning": [cited("Private reasoning of a deliberator.", passage_ids(request)[:1])],
            "objection": "The team knows only SQLite.",
            "consequences": ["Someone must run a server."],
            "contributions": [{"criterion": "C1", "text": "Writers queue in SQLite."}],
            "conclusion": "Postgres.",
            "confidence": "medium",
            "missing_facts": [],
        }

    def synthesize(self, request):
        round, sources = round_of(request), passage_ids(request)[:2]
        sections = ["argument", "lenses", "conflict", "premise", "reversal"] if round == 1 else ["argument"]
        paragraphs = [
            {"replaces": None, "section": section, "title": "A point"}
            | cited(f"The case as of round {round}.", sources)
            for section in sections
        ]
        return {
            "recommendation_changed": False,
            "drop": [],
            "paragraphs": paragraphs,
            "conclusion": cited("Use Postgres, unless there is only ever one writer.", sources[:1]),
            "main_argument": cited("Writers queue in SQLite.", sources[:1]),
            "largest_uncertainty": cited("The real load is unknown."),
            "confidence_reason": cited("The sources agree."),
            "confidence": "medium",
        }

    def gate(self, request):
        round = round_of(request)
        mood = self.verdicts[min(round, len(self.verdicts)) - 1]
        if mood in ("pass", "stamp"):
            return grades(request, control="met" if mood == "stamp" else "unmet")
        gap = {
            "criterion": "C1",
            "need": "needs-exploration" if mood == "explore" else "needs-thinking",
            "next_step": f"Settle the write load, attempt {round}.",
            "queries": ["replication lag backups"],
        }
        return grades(request, unmet=["C1"]) | {"gaps": [gap]}
