"""Figures and names as plain text, for the reports and the terminal."""

from ..domain.evidence import Location
from ..domain.state import GradeName
from ..domain.usage import Estimate, Usage
from .words import Words


def cost(usd: float | None, language: str) -> str:
    if usd is None:
        return Words(language)("unknown")
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def tokens(count: int, language: str) -> str:
    return Words(language).count("tokens", count)


def duration(seconds: float, language: str) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    unit = "hours" if hours else "minutes" if minutes else "seconds"
    return Words(language)(f"duration.{unit}", hours=hours, minutes=minutes, seconds=rest)


def location(place: Location, language: str) -> str:
    words = Words(language)
    first, last = place["first"], place["last"]
    span = words.count(f"location.{place['unit']}", last - first + 1, first=first, last=last)
    return words("aside", text=span, aside=place["name"]) if place["name"] else span


def grade_name(grade: GradeName | None, language: str) -> str:
    return Words(language)(f"grade.{grade or 'none'}")


def usage(used: Usage, language: str) -> str:
    words = Words(language)
    return words.join(
        [
            words.count("calls", used["calls"]),
            estimate({"tokens": used["input_tokens"] + used["output_tokens"], "cost_usd": used["cost_usd"]}, language),
            duration(used["seconds"], language),
        ]
    )


def estimate(expected: Estimate, language: str) -> str:
    words = Words(language)
    price = words("cost_unknown") if expected["cost_usd"] is None else cost(expected["cost_usd"], language)
    return words.join([tokens(expected["tokens"], language), price])
