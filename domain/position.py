"""Revision by paragraph: what the synthesizer does not name stays as it was."""

from itertools import count

from .citations import make_claim
from .progress import current_round, latest_position
from .provenance import known_texts
from .replies import Cited, ParagraphReply, SynthesizeReply
from .state import OVERVIEW, SECTIONS, Paragraph, Position, RunState, Section


def next_position(state: RunState, reply: SynthesizeReply, model: str) -> Position:
    def written(id: str, section: Section, title: str, entry: Cited | ParagraphReply) -> Paragraph:
        claim = make_claim(entry.text, entry.passages, state["passages"])
        return {**claim, "id": id, "section": section, "title": title, "flags": []}

    overview = (reply.conclusion, reply.confidence_reason, reply.main_argument, reply.largest_uncertainty)
    paragraphs = [
        written(f"P{n}", section, "", entry)
        for n, (section, entry) in enumerate(zip(OVERVIEW, overview, strict=True), 1)
    ]

    last = latest_position(state)
    kept = last["paragraphs"] if last and not reply.recommendation_changed else []
    body = {each["id"]: each for each in kept if each["section"] not in OVERVIEW and each["id"] not in reply.drop}
    replaceable = set(body)
    used = (int(each["id"][1:]) for position in state["positions"] for each in position["paragraphs"])
    numbers = count(max(used, default=len(OVERVIEW)) + 1)
    for entry in reply.paragraphs:
        if entry.text:
            id = entry.replaces if entry.replaces in replaceable else f"P{next(numbers)}"
            replaceable.discard(id)
            body[id] = written(id, entry.section, entry.title, entry)
    paragraphs += sorted(body.values(), key=lambda paragraph: SECTIONS.index(paragraph["section"]))

    known = known_texts(state, state["passages"].values())
    for paragraph in paragraphs:
        known.learn(paragraph["text"])
    return {
        "round": current_round(state),
        "model": model,
        "confidence": reply.confidence,
        "paragraphs": [{**each, "flags": known.flags(f"{each['title']}\n{each['text']}")} for each in paragraphs],
    }


def conclusion_of(position: Position) -> str:
    return position["paragraphs"][0]["text"]
