"""The HTML report: one file, with no script, that makes no request."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from ..domain.progress import latest_judgement, outcome
from ..domain.result import Places
from ..domain.state import OVERVIEW, RunState
from . import brief, content, deliberation, formats, gate, markup, passages, position, record, status
from .claims import claim
from .fragments import Fragments
from .lenses import lens_names
from .words import Words

_FOLDER = files(__package__ or "") / "templates"
_ENVIRONMENT = Environment(
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: markup.visible(value) if type(value) is str else value,
)
# Read on import, since a server's event loop may not touch the disk.
_STYLE = (_FOLDER / "report.css").read_text(encoding="utf-8")
_PAGE = _ENVIRONMENT.from_string(
    (_FOLDER / "report.html.jinja").read_text(encoding="utf-8"),
    globals={
        "brief": brief,
        "claim": claim,
        "content": content,
        "deliberation": deliberation,
        "formats": formats,
        "gate": gate,
        "lens_names": lens_names,
        "overview": OVERVIEW,
        "passages": passages,
        "positions": position,
        "record": record,
        "status": status,
        "style": _STYLE,
        "web_address": markup.web_address,
    },
)


def html_report(state: RunState, places: Places) -> str:
    """The state must hold a position."""
    latest = state["positions"][-1]
    return _PAGE.render(
        state=state,
        places=places,
        words=Words(state["run"]["language"]),
        position=latest,
        judgement=latest_judgement(state),
        outcome=outcome(state),
        html=Fragments(state["passages"], {paragraph["id"] for paragraph in latest["paragraphs"]}),
    )
