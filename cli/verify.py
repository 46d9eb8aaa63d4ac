"""`verify`: is every passage in a report still what its source said?"""

from rich.text import Text

from ..reports.passages import quoted_passages
from ..storage.verification import verify_quotes
from .arguments import Arguments
from .project import Project
from .screen import out, print_json, said, text
from .statuses import NOT_VERIFIED


def verify(arguments: Arguments) -> int:
    project = Project(arguments.settings)
    run = project.find(arguments.run)
    found = verify_quotes(quoted_passages(run.report()), run.folder, run.root)
    if arguments.options.json:
        print_json(
            {
                "run_id": run.id,
                "report_path": str(run.report_path()),
                "verified": not found.faults,
                "passages": len(found.sources),
                "failures": [{"id": id, "source": found.sources[id], "fault": it} for id, it in found.faults.items()],
                "changed_files": found.changed,
                "missing_files": found.gone,
            }
        )
    else:
        language = project.language or run.language
        out.print_line(text(str(run.report_path()), "dim"))
        for id, fault in found.faults.items():
            subject = " ".join(filter(None, [id, found.sources[id]]))
            out.print_line(Text("✗ ", "bad"), f"{subject}: {said(f'verify.{fault}', language)}")
        for key, sources in (("changed", found.changed), ("gone", found.gone)):
            for source in sources:
                out.print_line(Text("! ", "caution"), said(f"verify.{key}", language, source=source))
        key = "failed" if found.faults else "passed" if found.sources else "nothing"
        verdict = said(f"verify.{key}", language, count=len(found.sources), failed=len(found.faults))
        out.print_line(text(verdict, "bad" if found.faults else "good"))
    return NOT_VERIFIED if found.faults else 0
