"""The user's own files."""

from .coverage import check_paths
from .files import Inventory, LocalFiles

__all__ = ["Inventory", "LocalFiles", "check_paths"]
