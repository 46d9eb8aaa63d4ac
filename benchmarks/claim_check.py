"""How often the check of figures, quotations and URLs marks claims that people judged, and altered ones.

python -m benchmarks.claim_check --data FILE

FILE is JSONL with id, dataset, claim, source_text, supported (a boolean) and, optionally, context: what the claim's
writer had been told, which stands for the user's words.
"""

import hashlib
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel

from deepthink.domain.claims import Known

# Not the product's own reader, so that a number which it overlooks counts as a miss.
NUMBER = re.compile(r"(?<![\w.,])\d+(?:[,.]\d+)*")


class Row(BaseModel):
    id: str
    dataset: str
    claim: str
    source_text: str
    supported: bool
    context: str | None = None

    @property
    def half(self) -> str:
        return "held out" if hashlib.sha256(self.id.encode()).digest()[0] % 2 else "tuning"

    def marks(self, claim: str) -> set[tuple[str, str]]:
        return {(flag["kind"], flag["text"]) for flag in Known([self.source_text, self.context or ""]).flags(claim)}


def altered(row: Row) -> Iterator[str]:
    """The claim once for each of its numbers, with one digit of that number changed."""
    chance = random.Random(row.id)
    for number in NUMBER.finditer(row.claim):
        at = chance.choice([at for at in range(*number.span()) if row.claim[at].isdigit()])
        digits = "123456789" if at == number.start() else "0123456789"
        yield row.claim[:at] + chance.choice(digits.replace(row.claim[at], "")) + row.claim[at + 1 :]


def measure(rows: list[Row]) -> dict[str, str]:
    marks = [(row, row.marks(row.claim)) for row in rows]
    supported = [(row, found) for row, found in marks if row.supported]
    others = [found for row, found in marks if not row.supported]
    kinds = Counter(kind for found in others for kind in {kind for kind, _ in found})
    return {
        "supported, marked": share([bool(found) for _, found in supported]),
        "not fully supported, marked": share(list(map(bool, others))),
        "by kind": ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items())),
        "altered numbers caught": share(
            [bool(row.marks(claim) - found) for row, found in supported for claim in altered(row)]
        ),
    }


def share(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.1%})" if hits else "none"


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(data: Path) -> None:
    rows = []
    for number, line in enumerate(data.read_bytes().splitlines(), 1):
        try:
            rows += [Row.model_validate(json.loads(line))] if line.strip() else []
        except ValueError as error:
            raise click.UsageError(f"Line {number} of {data} is not a labelled claim: {error}") from error
    columns = list(measure([]))
    click.echo(f"| data set | half | {' | '.join(columns)} |\n{'|---' * (len(columns) + 2)}|")
    for dataset in (*sorted({row.dataset for row in rows}), "all"):
        for half in ("tuning", "held out", "both"):
            chosen = [row for row in rows if dataset in (row.dataset, "all") and half in (row.half, "both")]
            click.echo(f"| {dataset} | {half} | {' | '.join(measure(chosen).values())} |")


if __name__ == "__main__":
    main()
