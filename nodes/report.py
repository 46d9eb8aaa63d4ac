"""Steps 5 and 6: the report, assembled from exactly what the gate judged, and the summary."""

import asyncio
from pathlib import Path

from langchain_core.messages import AIMessage

from ..domain.notices import notice
from ..domain.result import Output, Places
from ..domain.state import RunState
from ..domain.updates import Update, applied
from ..reports.html import html_report
from ..reports.markdown import markdown_report
from ..reports.summary import output
from ..storage.project import FALLBACK_REPORT, project_report_path, work_tree_of, write_report
from .runtime.run import Run
from .runtime.session import Session


async def report(state: RunState, run: Run) -> Update:
    await run.session.close_library()
    result = await asyncio.to_thread(_publish, state, run.session)
    return {**result, "messages": [AIMessage(result["summary"])]}


def _publish(state: RunState, session: Session) -> Output:
    if not state["positions"]:
        return output(state, Places(session.shown_folder, None, None))
    if not session.shown_folder:  # the caller is elsewhere, and takes the reports from the output
        return _write(state, session, None)
    why = notice("run.report_outside_git")
    if work_tree_of(session.root):
        try:
            return _write(state, session, project_report_path(session.root, session.folder.name))
        except OSError as error:
            why = notice("run.report_unwritable", cause=error.strerror)
    try:
        return _write(applied(state, {"notices": [why]}), session, session.folder / FALLBACK_REPORT)
    except OSError as error:
        unsaved = notice("run.report_not_saved", cause=error.strerror)
        told = {"notices": [unsaved]} if state["stop"] else {"stop": {"kind": "storage", "cause": unsaved}}
        return _write(applied(state, told), session, None)


def _write(state: RunState, session: Session, path: Path | None) -> Output:
    places = Places(session.shown_folder, *((str(path), str(path.with_suffix(".html"))) if path else (None, None)))
    markdown, html = markdown_report(state, places), html_report(state, places)
    if path:
        write_report(path, markdown, html)
    return {**output(state, places), "report": markdown, "report_html": html}
