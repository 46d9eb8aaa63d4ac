"""What one deliberator thought."""

from ..domain.state import Deliberation
from . import markup
from .claims import claim
from .markup import bullets, section
from .prose import prose
from .wording import say
from .words import Words


def deliberation_sections(deliberation: Deliberation, words: Words, level: int) -> str:
    thought, failure = deliberation["thought"], deliberation["failure"]
    if thought is None:
        return words.field(
            "failed", markup.text(say(failure["cause"], words.language)) if failure else words("unknown")
        )
    contributions = (
        markup.labelled(f"**{markup.text(id)}**:", prose(each)) for id, each in thought["contributions"].items()
    )
    parts = {
        "section.conclusion": prose(thought["conclusion"]),
        "section.confidence": words(f"confidence.{thought['confidence']}"),
        "section.premise": bullets(map(prose, thought["premises"])),
        "thought.reasoning": bullets(claim(step, words) for step in thought["reasoning"]),
        "thought.objection": prose(thought["objection"]),
        "thought.consequences": bullets(map(prose, thought["consequences"])),
        "thought.contributions": bullets(contributions),
        "thought.missing_facts": bullets(map(prose, thought["missing_facts"])),
    }
    return markup.blocks(*(section(level, words(key), body) for key, body in parts.items()))
