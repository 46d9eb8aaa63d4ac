"""The one way to call a model."""

from .service import Models
from .targets import check_models

__all__ = ["Models", "check_models"]
