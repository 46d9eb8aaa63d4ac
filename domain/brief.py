"""From explorers' findings to the brief."""

from collections.abc import Iterable
from itertools import count

from .citations import make_claim, renumber
from .evidence import Passage, passage_key
from .provenance import known_texts
from .replies import AggregateReply, Cited
from .state import BriefItem, BriefPart, Exploration, RunState


def pooled(known: dict[str, Passage], explorations: list[Exploration]) -> tuple[dict[str, Passage], list[Exploration]]:
    """Explorers number passages on their own. This gives each passage one id for the whole run."""
    passages = dict(known)
    ids = {passage_key(passage): id for id, passage in known.items()}
    numbers = count(max((int(id[1:]) for id in known), default=0) + 1)
    renumbered: list[Exploration] = []
    for exploration in explorations:
        new_ids = {}
        for own_id, passage in exploration["passages"].items():
            key = passage_key(passage)
            if key not in ids:
                ids[key] = f"E{next(numbers)}"
                passages[ids[key]] = passage
            new_ids[own_id] = ids[key]
        renumbered.append(
            {
                **exploration,
                "findings": [
                    {
                        **each,
                        "text": renumber(each["text"], new_ids),
                        "passages": [new_ids[id] for id in each["passages"]],
                    }
                    for each in exploration["findings"]
                ],
                "gaps": [renumber(gap, new_ids) for gap in exploration["gaps"]],
            }
        )
    return passages, renumbered


def part_items(part: BriefPart) -> list[BriefItem]:
    return [*part["facts"], *part["uncertain"], *part["conflicts"], *part["gaps"]]


def nothing_found(explorations: list[Exploration]) -> AggregateReply:
    """With no finding there is nothing for a model to merge: only the gaps remain."""
    gaps = [gap for each in explorations for gap in each["gaps"] or [each["question"]]]
    return AggregateReply.model_construct(
        facts=[], uncertain=[], conflicts=[], gaps=gaps, closes=[], supersedes=[], revised_rubric=None
    )


def next_part(
    state: RunState, reply: AggregateReply, offered: dict[str, Passage], explorations: list[Exploration]
) -> BriefPart:
    earlier = [item["id"] for part in state["brief"] for item in part_items(part)]
    earlier_gaps = [gap["id"] for part in state["brief"] for gap in part["gaps"]]
    numbers = count(len(earlier) + 1)
    known = known_texts(state, offered.values())

    def items(entries: Iterable[Cited], must_cite: bool = True) -> list[BriefItem]:
        claims = [make_claim(entry.text, entry.passages, offered) for entry in entries if entry.text]
        return [
            {
                **claim,
                "unsourced": claim["unsourced"] or (must_cite and not claim["passages"]),
                "id": f"B{next(numbers)}",
                "flags": known.flags(claim["text"]),
            }
            for claim in claims
        ]

    facts = items(reply.facts)
    part: BriefPart = {
        "explorations": [each["number"] for each in explorations],
        # A fact that lost its source is not an established one.
        "facts": [fact for fact in facts if fact["passages"]],
        "uncertain": [fact for fact in facts if not fact["passages"]] + items(reply.uncertain),
        "conflicts": items(reply.conflicts),
        "gaps": items((Cited(text=gap, passages=[]) for gap in reply.gaps), must_cite=False),
        "excerpts": [],
        "closes": [id for id in dict.fromkeys(reply.closes) if id in earlier_gaps],
        "supersedes": [id for id in dict.fromkeys(reply.supersedes) if id in earlier],
    }
    cited = dict.fromkeys(id for item in part_items(part) for id in item["passages"])
    return {**part, "excerpts": [id for id in cited if id not in state["passages"]]}
