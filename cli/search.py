"""`search`: the passages of local files that an explorer would get for a query."""

from contextlib import closing, nullcontext

from rich.text import Text

from ..domain.evidence import Passage, describe_location
from ..domain.notices import UsageError
from ..domain.question import language_of
from ..reports import formats
from ..reports.wording import say
from ..sources.local import LocalFiles, check_paths
from .arguments import Arguments
from .inputs import typed_text
from .project import Project
from .screen import err, inert, out, print_json, said, text


def search(arguments: Arguments) -> int:
    project, limit = Project(arguments.settings), arguments.options.limit
    settings, typed = project.settings, typed_text(arguments.text)
    queries = [query.strip() for query in (typed.split("\n") if arguments.text == "-" else [typed]) if query.strip()]
    if not queries:
        raise UsageError("The query is empty: say what to search for.")
    if limit < 1:
        raise UsageError("--limit must be 1 or more.")
    check_paths(settings.docs)
    language = project.language or language_of(queries[0][:1000])

    files = LocalFiles(
        root=project.root, include_root=not settings.no_local, docs=settings.docs, cache_dir=project.cache_dir
    )
    with closing(files):
        with err.status(said("search.indexing", language)) if err.is_watched else nullcontext():
            inventory = files.refresh()
        for each in inventory.skipped:
            err.print_line(
                said("search.skipped", language, source=each["source"], reason=say(each["reason"], language))
            )
        if not inventory.files:
            err.print_line(said("search.no_files", language))
        for query in queries:
            passages = files.search(query, limit)
            if arguments.options.json:
                print_json({"query": query, "passages": list(map(_as_json, passages))})
            else:
                _print(query if len(queries) > 1 else "", passages, language)
            if out.quiet:  # the reader has left
                break
    return 0


def _as_json(passage: Passage) -> dict[str, str]:
    return {"source": passage["source"], "location": describe_location(passage["location"]), "text": passage["text"]}


def _print(heading: str, passages: list[Passage], language: str) -> None:
    if heading:
        out.print_line(text(f"# {heading}", "bold"))
    for each in passages:
        out.print_line(
            text(each["source"], "heading"), Text("  "), text(formats.location(each["location"], language), "dim")
        )
        out.verbatim("".join(f"  {line}\n" for line in inert(each["text"]).splitlines()) + "\n")
    if not passages:
        err.print_line(said("search.nothing", language))
