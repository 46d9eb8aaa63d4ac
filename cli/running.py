"""The commands that think: a new question, a follow-up and a resume."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..domain.answers import Answer, read_answer
from ..domain.notices import UsageError
from ..domain.question import language_of, read_question
from ..domain.result import Approval
from ..domain.rubric_text import parse_rubric
from ..reports.wording import say
from ..sources.local import check_paths
from ..sources.reading.given import file_text
from . import statuses
from .arguments import Arguments
from .ending import as_json, print_how_to_answer, print_labelled, print_summary, resume_command
from .gate import Gate
from .gate_view import gate_view
from .inputs import typed_text
from .keyboard import can_ask
from .progress import progress_for
from .project import Project, StoredRun
from .screen import complain, err, out, print_json, said

if TYPE_CHECKING:
    from ..graph import Result


def run(arguments: Arguments) -> int:
    options, project = arguments.options, Project(arguments.settings)
    _check_one_of(options, "yes", "pause")
    asked = typed_text(arguments.text)
    question, _ = read_question(asked)
    check_paths(project.settings.docs)  # as the run will, but before the seconds that loading it takes
    follows = project.find(arguments.run).id if arguments.run else None
    settings = dict(arguments.settings)
    if options.yes or options.pause or not can_ask():
        settings["unattended"] = not options.pause

    def begin(**callbacks: Any) -> "Result":
        from ..graph import think

        return think(asked, follows=follows, **callbacks, **settings)

    return _Sitting(arguments, question, project.language or language_of(question)).attend(begin)


def resume(arguments: Arguments) -> int:
    stored = Project(arguments.settings).find(arguments.run)
    answer = _answer(arguments.options)

    def go_on(**callbacks: Any) -> "Result":
        from ..graph import resume

        return resume(stored.id, answer, **callbacks, **arguments.settings)

    return _Sitting(arguments, stored.record["question"], stored.language, stored).attend(go_on)


def _answer(options: Namespace) -> dict[str, Any] | None:
    _check_one_of(options, "yes", "pause")
    _check_one_of(options, "approve", "adjust", "explore", "edited")
    if options.edited is not None:
        return {"action": "adjust", "rubric": parse_rubric(file_text(Path(options.edited)))}
    for action in ("adjust", "explore"):
        if (words := getattr(options, action)) is not None:
            answer = {"action": action, "text": typed_text(words), "approve": options.yes}
            if not isinstance(refusal := read_answer(answer), Answer):
                raise UsageError(f"--{action}: {say(refusal, 'en')}")
            return answer
    return {"action": "approve"} if options.approve else None


def _check_one_of(options: Namespace, *names: str) -> None:
    given = [name for name in names if getattr(options, name) not in (None, False)]
    if len(given) > 1:
        raise UsageError(f"Give only one of --{' and --'.join(given).replace('edited', 'rubric')}.")


class _Sitting:
    """The user's time with one run: they watch it, answer its gate and read how it ended."""

    def __init__(self, arguments: Arguments, question: str, language: str, resumed: StoredRun | None = None) -> None:
        self._options, self._given, self._resumed = arguments.options, arguments.settings, resumed
        self._was_paused = resumed is not None and resumed.status == "paused"
        self._progress = progress_for(question, language)
        self._gate = Gate() if can_ask() and not self._options.pause and not self._options.yes else None

    def attend(self, work: Callable[..., "Result"]) -> int:
        finished = False
        try:
            try:
                self._progress.start()
                result = work(on_approval=self._on_approval, on_event=self._progress)
                finished = result.outcome != "incomplete"
            finally:
                self._progress.stop(finished=finished)
        except KeyboardInterrupt:
            self._say_interrupted()
            raise
        return self._say_ending(result)

    def _on_approval(self, approval: Approval) -> Any:
        # Only a resume comes here with --yes. It does not answer for a lack of evidence that nobody has seen yet.
        if self._options.yes and (approval["sources"] or self._was_paused) and not approval["refusal"]:
            return {"action": "approve"}
        if self._gate is None or self._progress.run is None:
            return None
        self._progress.stop(finished=True)
        answer = self._gate.ask(approval, Path(self._progress.run["run_dir"]))
        if answer is not None:
            self._progress.start()
        return answer

    def _say_ending(self, result: "Result") -> int:
        command = resume_command(result.run_id, self._given)
        setup = result.cause["message"] if result.cause and result.cause["kind"] == "setup" else None
        if self._options.json:
            print_json(as_json(vars(result)))
        elif result.approval:
            if self._gate is None:
                out.print(gate_view(result.approval))
            print_how_to_answer(out, command, result.language)
        elif not setup or result.report_path:
            print_summary(vars(result), command)
        if setup:
            complain(said("mend", result.language, cause=setup, command=command))
        return statuses.WRONG_USE if setup else statuses.OF_OUTCOME[result.outcome]

    def _say_interrupted(self) -> None:
        started, language = self._progress.run, self._progress.language
        run_id = started["run_id"] if started else self._resumed and self._resumed.id
        message = said("interrupted" if run_id else "interrupted.early", language)
        err.print()
        err.print_line(message)
        if run_id:
            print_labelled(err, said("go_on", language), resume_command(run_id, self._given))
        if self._options.json:
            cause = {"kind": "interrupted", "message": message}
            print_json({"outcome": "interrupted", "run_id": run_id, "cause": cause})
