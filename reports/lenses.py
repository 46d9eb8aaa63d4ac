"""What a lens is called."""

from ..domain.state import Lens
from .words import Words


def lens_name(lens: Lens, language: str) -> str:
    return Words(language)(f"lens.{lens['key']}", focus=lens["focus"])
