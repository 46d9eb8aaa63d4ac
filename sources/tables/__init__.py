"""Tables as people save them: found on their sheets, cut into passages, and computed over."""

from .calculation import calculate

__all__ = ["calculate"]
