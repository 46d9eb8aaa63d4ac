"""The reference workload: four sub-questions, each searched twice, with replies as long as a strong model's."""

import random
import re
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

from support.model import ModelRequest
from support.player import NO_LOOKUPS, between, cited, criteria_of, paragraph_ids, round_of, step_of

from .pages import RESULTS, Page

EXPLORERS, SEARCHES = 4, 2
BRIEF_TOKENS = 9400  # of statements and passages; with ids and sources the brief comes to about 10,000

_FINDINGS = 6
_SECTIONS = ["argument"] * 6 + ["lenses", "conflict", "premise", "reversal"]
_PASSAGE = re.compile(r'<passage id="(E[0-9]+)"[^\n]*\n(.*?)\n</passage>', re.DOTALL)

Reply = dict[str, Any]


class Script:
    """Writes with the words of the pages and the passages, so that the checks on claims have their real work."""

    def __init__(self, pages: Sequence[Page], rounds: int) -> None:
        self.results: dict[str, list[int]] = {}  # the pages that each query finds
        self._pages, self._rounds = pages, rounds

    def __call__(self, request: ModelRequest) -> Reply:
        return getattr(self, f"_{request.role}")(request)

    def _frame(self, request: ModelRequest) -> Reply:
        words = cycle(re.findall("[A-Za-z]+", self._pages[self._chosen(request)[0]].text))

        def text(count: int) -> str:
            return " ".join(islice(words, count))

        rubric = {name: [text(12), text(12)] for name in ("in_scope", "out_of_scope", "premises")}
        criteria = [{"text": text(20), "check": text(22)} for _ in range(6)]
        return {
            "background": text(60),
            "rubric": {"goal": text(35), **rubric, "criteria": criteria},
            "sub_questions": [
                {"question": f"{number}. {text(25)}?", "queries": [self._query(request, number, 0)]}
                for number in range(EXPLORERS)
            ],
            "extra_lenses": [],
        }

    def _explore(self, request: ModelRequest) -> Reply:
        number, step, writer = int(between(request.prompt, "sub_question")[0]), step_of(request), _Writer(request)
        queries = [{"text": self._query(request, number, step), "where": "both"}] if step < SEARCHES else []
        return {
            "findings": [writer.claim(1, 40) | {"certainty": "primary"} for _ in range(_FINDINGS)],
            "gaps": [writer.text(20), writer.text(20)],
            "next": NO_LOOKUPS | {"queries": queries} if queries else None,
        }

    def _aggregate(self, request: ModelRequest) -> Reply:
        writer, items, characters = _Writer(request), [], 0
        while characters < 4 * BRIEF_TOKENS and len(items) < len(writer.passages):
            items.append(item := writer.claim(1, 28))
            characters += len(item["text"]) + len(writer.passages[item["passages"][0]])
        return {
            "facts": items[4:],
            "uncertain": items[:3],
            "conflicts": items[3:4],
            "gaps": [writer.text(15) for _ in range(3)],
            "closes": [],
            "supersedes": [],
            "revised_rubric": None,
        }

    def _deliberate(self, request: ModelRequest) -> Reply:
        """700 words."""
        writer = _Writer(request)
        return {
            "premises": [writer.text(20) for _ in range(3)],
            "reasoning": [writer.claim(2, 30) for _ in range(6)],
            "objection": writer.text(80),
            "consequences": [writer.text(20) for _ in range(3)],
            "contributions": [{"criterion": id, "text": writer.text(20)} for id in ("C1", "C2", "C3")],
            "conclusion": writer.text(50),
            "confidence": "medium",
            "missing_facts": [writer.text(15), writer.text(15)],
        }

    def _synthesize(self, request: ModelRequest) -> Reply:
        """A body of 1,300 words. Later rounds replace four of its ten paragraphs."""
        writer, round = _Writer(request), round_of(request)
        replaced = [None] * len(_SECTIONS) if round == 1 else paragraph_ids(request)[4:8]
        overview = ("conclusion", "main_argument", "largest_uncertainty", "confidence_reason")
        return {
            "recommendation_changed": False,
            "drop": [],
            "paragraphs": [
                {"replaces": id, "section": section, "title": f"The case as of round {round}"} | writer.claim(3, 41)
                for id, section in zip(replaced, _SECTIONS, strict=False)
            ],
            **{name: writer.claim(1, 40) for name in overview},
            "confidence": "medium",
        }

    def _gate(self, request: ModelRequest) -> Reply:
        """900 tokens when it fails the position."""
        writer, (*criteria, control) = _Writer(request), criteria_of(request)
        unmet = criteria[:2] if round_of(request) < self._rounds else []
        place = {"paragraphs": paragraph_ids(request)[-2:]}
        grades = {id: "partial" if id in unmet else "met" for id in criteria} | {control: "unmet"}
        return {
            "grades": [
                {"criterion": id, "reason": writer.text(35), **place, "grade": grade} for id, grade in grades.items()
            ],
            "defects": [
                {"problem": writer.text(40), "kind": "overclaiming", "criterion": id, **place, "severity": "medium"}
                for id in criteria[:2]
            ],
            "gaps": [
                {"criterion": id, "need": "needs-thinking", "next_step": writer.text(35), "queries": []} for id in unmet
            ],
        }

    def _chosen(self, request: ModelRequest) -> list[int]:
        """The question decides which pages a run meets."""
        chance = random.Random(between(request.prompt, "question"))
        return chance.sample(range(len(self._pages)), EXPLORERS * SEARCHES * RESULTS)

    def _query(self, request: ModelRequest, explorer: int, search: int) -> str:
        """Seven keywords from five pages that the run has not met."""
        pages = self._chosen(request)[(explorer * SEARCHES + search) * RESULTS :][:RESULTS]
        words = re.findall(r"\b[a-z]{6,}\b", " ".join(self._pages[page].text[:2000] for page in pages))
        query = " ".join(random.Random(str(pages)).sample(words, 7))
        self.results[query] = pages
        return query


class _Writer:
    """Takes the request's passages in turn."""

    def __init__(self, request: ModelRequest) -> None:
        self.passages: dict[str, str] = dict(_PASSAGE.findall(request.prompt))
        self._turns = cycle(self.passages)

    def claim(self, passages: int, words: int) -> Reply:
        """So many words from each of so many passages, each cited."""
        ids = list(islice(self._turns, passages))
        return cited(" ".join(f"{self._words(id, words)} [{id}]." for id in ids), ids)

    def text(self, words: int) -> str:
        return self._words(next(self._turns), words) + "."

    def _words(self, id: str, count: int) -> str:
        return " ".join(islice(cycle(re.findall(r"\w[\w'.,-]*", self.passages[id])), count))
