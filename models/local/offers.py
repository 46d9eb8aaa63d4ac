"""The ids that a prompt offers. Its tags can be trusted, since the text put into a template cannot write one."""

import re


def between(tag: str, prompt: str) -> str:
    return "\n".join(re.findall(rf"^<{tag}\b[^\n]*>\n(.*?)^</{tag}>", prompt, re.MULTILINE | re.DOTALL))


def offered_ids(prompt: str) -> dict[str, list[str]]:
    """By their letter."""
    outside_passages = re.sub(r"^<passage .*?^</passage>", "", prompt, flags=re.MULTILINE | re.DOTALL)

    def listed(pattern: str, tag: str) -> list[str]:
        return re.findall(pattern, between(tag, outside_passages), re.MULTILINE)

    criteria: list[str] = []
    for id in listed(r"^(C[0-9]+): ", "rubric"):
        if id == f"C{len(criteria) + 1}":  # any other is a line of some criterion's own text
            criteria.append(id)
    return {
        "E": re.findall(r'<passage id="(E[0-9]+)"', prompt) + listed(r"^(E[0-9]+) is ", "findings_so_far"),
        "P": re.findall(r'<paragraph id="(P[0-9]+)"', prompt),
        "B": listed(r"^(B[0-9]+): ", "brief"),
        "L": listed(r"^(L[0-9]+): ", "links"),
        "C": criteria,
    }
