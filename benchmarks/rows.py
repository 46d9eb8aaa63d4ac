"""A measurement beside its target."""

from collections.abc import Mapping
from typing import NamedTuple

HEADER = "| Measure | deepthink | Target | Holds | open_deep_research | gpt-researcher |\n|---|---|---|---|---|---|"

# Counted on the same scripted workload, at their defaults. They say nothing of the quality of answers.
PEERS_NOTE = """Peers, on the same scripted workload on 2027-01-02: open_deep_research 408da44 (in brackets, with its \
reflection turns); gpt-researcher 0.15.1, standard / deep."""
PEERS = {
    "pages": ("40", "20 / 180"),
    "checks": ("no", "no"),
    "calls": ("61 (71)", "3 / 33"),
    "chain": ("11 (15)", "3 / 18"),
    "tokens": ("429k (544k), 57% on a cheaper model", "11k + 96k embedded / 127k + 935k embedded"),
    "cacheable": ("8% (26%)", "0%"),
    "instant": ("1.1 s", "1.4 s / 4.7 s"),
    "memory": ("129 MB", "287 MB / 344 MB"),
    "installed": ("714 MB", "1,114 MB"),
    "killed": ("all 61; 1 with a checkpointer added", "all"),
}


class Row(NamedTuple):
    measure: str
    measured: str
    target: str = ""
    holds: bool | None = None
    peers: str = ""  # a key of PEERS

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**NO**", None: ""}[self.holds]
        return f"| {' | '.join([*self[:3], verdict, *PEERS.get(self.peers, ('', ''))])} |"


def row(
    measure: str,
    values: float | Mapping[str, float],
    form: str = "{:.0f}",
    *,
    most: float | None = None,
    least: float | None = None,
    peers: str = "",
) -> Row:
    """`values` may hold one for each way of asking. The target has to hold for all of them."""
    named = values if isinstance(values, Mapping) else {"": values}
    texts = {name: form.format(value) for name, value in named.items()}
    alike = set(texts.values())
    measured = alike.pop() if len(alike) == 1 else ", ".join(f"{name} {text}" for name, text in texts.items())
    if most is not None:
        return Row(measure, measured, f"≤ {form.format(most)}", max(named.values()) <= most, peers)
    if least is not None:
        return Row(measure, measured, f"≥ {form.format(least)}", min(named.values()) >= least, peers)
    return Row(measure, measured, peers=peers)
