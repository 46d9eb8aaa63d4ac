"""The web as a source: search, and pages read from public addresses."""

from .addresses import urls_in
from .haul import Haul
from .search import check_search
from .web import Web, load_web_libraries

__all__ = ["Haul", "Web", "check_search", "load_web_libraries", "urls_in"]
