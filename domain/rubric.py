"""Making and keeping the rubric."""

from .replies import RubricReply
from .state import Rubric, RunState


def rubric_from(reply: RubricReply) -> Rubric:
    checks = {criterion.text: criterion.check for criterion in reply.criteria if criterion.text}
    return {
        "goal": reply.goal,
        "in_scope": reply.in_scope,
        "out_of_scope": reply.out_of_scope,
        "premises": reply.premises,
        "criteria": [
            {"id": f"C{number}", "text": text, "check": check} for number, (text, check) in enumerate(checks.items(), 1)
        ],
    }


def completed(own: Rubric, drafted: Rubric) -> Rubric:
    """The user's criteria exactly, with the draft's goal and scope where the user gave none."""
    return {
        "goal": own["goal"] or drafted["goal"],
        "in_scope": own["in_scope"] or drafted["in_scope"],
        "out_of_scope": own["out_of_scope"] or drafted["out_of_scope"],
        "premises": own["premises"] or drafted["premises"],
        "criteria": own["criteria"],
    }


def is_models_draft(state: RunState) -> bool:
    """Only then may exploration revise it: once the user has shaped or approved it, it is theirs."""
    adjusted = any(each["action"] == "adjust" or each["edited"] for each in state["decisions"])
    shaped = adjusted or state["settings"].get("rubric_text")
    return not shaped and not state["approved"]


def rubric_prose(rubric: Rubric) -> str:
    criteria = (f"{criterion['text']}\n{criterion['check']}" for criterion in rubric["criteria"])
    return "\n".join([rubric["goal"], *rubric["in_scope"], *rubric["out_of_scope"], *rubric["premises"], *criteria])


def the_rubric(state: RunState) -> Rubric:
    """For the phases after framing."""
    assert state["rubric"] is not None
    return state["rubric"]
