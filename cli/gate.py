"""The user gate as a conversation: approve, say what to change, edit the rubric, or explore more."""

import os
import shlex
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path
from typing import Any

from ..domain.answers import Answer, read_answer
from ..domain.notices import UsageError
from ..domain.result import Approval
from ..domain.rubric_text import RubricError, parse_rubric
from ..reports.wording import say
from ..sources.reading.given import file_text
from ..storage.files import write_atomically
from .gate_view import choices_view, gate_view, rubric_view
from .keyboard import discard_typed_ahead, read_reply
from .screen import err, said, text

DRAFT_FILE = "rubric-draft.md"

_LACKS_WORDS = {"answer.adjust_what": "adjust", "answer.explore_what": "explore"}


class Gate:
    def __init__(self) -> None:
        self._points_shown: list[str] | None = None

    def ask(self, approval: Approval, run_dir: Path) -> Any:
        """An answer that the run will take, or None to leave it paused."""
        language = approval["language"]
        discard_typed_ahead()
        err.print(gate_view(approval, with_brief=approval["main_points"] != self._points_shown))
        self._points_shown = approval["main_points"]
        err.print(choices_view(language))
        try:
            while True:
                err.print()
                reply = read_reply(said("prompt", language))
                key = unicodedata.normalize("NFKC", reply).lower()
                if key in ("q", "quit", "exit"):
                    return None
                answer = _edited(approval, run_dir) if key == "e" else _worded(reply, approval, run_dir)
                if answer is not None:
                    err.print()
                    return answer
        except EOFError:
            err.print()
            return None


def _worded(reply: str, approval: Approval, run_dir: Path) -> Any:
    language = approval["language"]
    answer: Any = reply
    read = read_answer(answer)
    if not isinstance(read, Answer) and (action := _LACKS_WORDS.get(read["code"])):
        words = read_reply(said(f"prompt.{action}", language))
        if not words and action == "adjust":
            return _edited(approval, run_dir)
        answer = {"action": action, "text": words}
        read = read_answer(answer)
    if isinstance(read, Answer):
        return answer
    _caution(say(read, language))
    return None


def _edited(approval: Approval, run_dir: Path) -> Any:
    """The draft lives in the run folder, and one that was not taken is opened again, also after a resume."""
    language, draft = approval["language"], run_dir / DRAFT_FILE
    if not draft.exists():
        write_atomically(draft, approval["rubric_markdown"])
    try:
        subprocess.run([*_editor(), draft], stdout=err.file, check=True)
        rubric = parse_rubric(file_text(draft))
    except RubricError as error:
        _caution(say(error.notice, language))
    except (OSError, subprocess.CalledProcessError, UsageError, ValueError) as error:
        _caution(said("editor_failed", language, cause=error))
    else:
        if rubric == approval["rubric"]:
            draft.unlink()
            _caution(said("unchanged", language))
            return None
        err.print(rubric_view(rubric, language))
        return {"action": "adjust", "rubric": rubric}
    err.print_line(said("draft_kept", language, path=draft))
    return None


def _editor() -> list[str]:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    usual = next(filter(shutil.which, ("editor", "nano", "notepad")), "vi")
    return shlex.split(chosen or usual, posix=sys.platform != "win32")


def _caution(message: str) -> None:
    err.print(text(message, "caution"))
