"""The project that a command is about, and its runs as their folders record them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..domain.notices import UsageError
from ..domain.question import language_code, language_of
from ..storage.environment import checked_settings, folders, load_settings
from ..storage.project import FALLBACK_REPORT, project_report_path
from ..storage.runs import Record, find_run, is_working, list_runs


@dataclass(frozen=True)
class StoredRun:
    root: Path
    folder: Path
    record: Record

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def language(self) -> str:
        output = self.record["output"]
        return output["language"] if output else language_of(self.record["question"])

    @property
    def status(self) -> str:
        """Its outcome, or else "working" or "interrupted"."""
        output = self.record["output"]
        outcome = output["outcome"] if output else "interrupted"
        return "working" if outcome not in ("passed", "capped") and is_working(self.folder) else outcome

    def listed(self) -> dict[str, Any]:
        output = self.record["output"]
        return {
            "run_id": self.id,
            "run_dir": str(self.folder),
            "question": self.record["question"],
            "outcome": self.status,
            "phase": self.record["phase"],
            **{key: output and output[key] for key in ("conclusion", "rounds", "report_path", "usage")},
        }

    def report_path(self) -> Path:
        """Where the report is now, since the project may have been moved."""
        recorded = self.record["output"] and self.record["output"]["report_path"]
        if not recorded:
            raise UsageError(f"Run {self.id} has no report yet; its status is {self.status}.")
        in_folder = recorded.endswith(FALLBACK_REPORT)
        return self.folder / FALLBACK_REPORT if in_folder else project_report_path(self.root, self.id)

    def report(self) -> str:
        path = self.report_path()
        try:
            return path.read_bytes().decode("utf-8-sig", "replace")
        except OSError as error:
            raise UsageError(f"Cannot read the report {path}: {error.strerror}.") from None


class Project:
    def __init__(self, given: dict[str, Any]) -> None:
        self.settings = load_settings(checked_settings(given))
        self.root, self.cache_dir = folders(self.settings)
        self.language = self.settings.language and language_code(self.settings.language)
        if not self.root.is_dir():
            raise UsageError(f"The project root {self.root} is not a folder.")

    def runs(self) -> list[StoredRun]:
        return [StoredRun(self.root, *each) for each in list_runs(self.root, self.cache_dir)]

    def find(self, reference: str | None) -> StoredRun:
        return StoredRun(self.root, *find_run(self.root, self.cache_dir, reference or ""))
