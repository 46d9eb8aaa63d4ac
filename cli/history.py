"""`runs` and `show`: what the run folders hold, read without LangGraph."""

from rich.text import Text

from ..reports import formats
from ..reports.markup import shortened
from ..reports.words import Words
from .arguments import Arguments
from .ending import as_json, print_how_to_answer, print_labelled, print_summary, resume_command
from .project import Project, StoredRun
from .screen import err, out, print_json, print_markdown, said, text

_STYLES = {"passed": "good", "working": "accent", "incomplete": "bad", "interrupted": "bad"}


def runs(arguments: Arguments) -> int:
    project = Project(arguments.settings)
    found = project.runs()
    if arguments.options.json:
        print_json({"runs": [run.listed() for run in found]})
        return 0
    language = project.language or (found[-1].language if found else "en")
    if not found:
        err.print_line(said("no_runs", language, root=project.root))
    for run in found:
        question = text(shortened(run.record["question"], 200))
        if out.is_watched:
            out.print_line(text(run.id, "bold"))
            out.print(Text.assemble("  ", question), no_wrap=True, overflow="ellipsis")
            out.print(Text.assemble("  ", _standing(run, language)))
        else:
            out.verbatim(f"{text(run.id)}\t{run.status}\t{question}\n")
    return 0


def show(arguments: Arguments) -> int:
    project = Project(arguments.settings)
    run = project.find(arguments.run)
    output, status, language = run.record["output"], run.status, project.language or run.language
    resume = resume_command(run.id, arguments.settings)
    if arguments.options.json:
        report = {"report": run.report()} if arguments.options.report else {}
        print_json(as_json(output or {}) | run.listed() | report)
    elif arguments.options.report:
        print_markdown(run.report())
    elif output and status not in ("paused", "working"):
        print_summary(output, resume)
    else:
        out.print(text(shortened(run.record["question"], 300), "bold"))
        out.print(_standing(run, language))
        out.print()
        if status == "paused":
            print_markdown((run.folder / "rubric.md").read_text(encoding="utf-8", errors="replace"))
            out.print()
            print_how_to_answer(out, resume, language)
        print_labelled(out, Words(language)("run_dir"), str(run.folder))
        if status == "interrupted":
            print_labelled(out, said("go_on", language), resume)
    return 0


def _standing(run: StoredRun, language: str) -> Text:
    words, output, status = Words(language), run.record["output"], run.status
    if output is None or status == "working":
        details = [said(f"phase.{run.record['phase']}", language)]
    else:
        grades = [criterion["grade"] for criterion in output["criteria"]]
        met = [words("criteria_met", met=grades.count("met"), count=len(grades))] if any(grades) else []
        usd = output["usage"]["cost_usd"]
        details = [*met, *([] if usd is None else [formats.cost(usd, language)])]
    name = Text(said(f"outcome.{status}", language), _STYLES.get(status, "caution"))
    return Text.assemble(name, "  ", (words.join(details), "dim"))
