"""What a lens is called."""

from ..domain.state import Deliberation, Lens
from .words import Words


def lens_name(lens: Lens, language: str) -> str:
    return Words(language)(f"lens.{lens['key']}", focus=lens["focus"])


def lens_names(deliberation: Deliberation, language: str) -> str:
    return " / ".join(lens_name(lens, language) for lens in deliberation["lenses"])
