"""From the command line to a command and its arguments."""

import os
import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from itertools import dropwhile
from typing import Any, NoReturn

from ..domain.notices import UsageError
from .commands import COMMANDS, Command
from .flags import TAKE_SEVERAL, add_settings, given_settings

_ABOUT = """\
Thinks through a hard question: agrees a rubric with you, explores the web and
your files, and deliberates until an independent gate passes the answer.

  deepthink "Should we move to Postgres?" --docs notes/

commands:
{commands}

RUN is an id, a unique prefix or "last". A QUESTION or QUERY of "-" is read from
standard input. Each command has its own --help."""
_NOTES = """\
Settings are also read from DEEPTHINK_* variables and .env; a flag wins.
Keys are never flags: set OPENAI_API_KEY or TAVILY_API_KEY.

exit status: 0 passed, 2 wrong flag, setting or key, 3 provisional,
             4 incomplete, 5 paused, 130 interrupted"""

_FLAG = re.compile(r"(--?[A-Za-z][\w.-]*)(?:=.*)?", re.ASCII)
_PATH_LIKE = re.compile(r"[.~]*/\S*|[\w.-]*(?:/[\w./-]*|\.[A-Za-z]\w{0,3})", re.ASCII)


@dataclass(frozen=True)
class Arguments:
    run: str | None  # as the user named it
    text: str  # the question or query
    settings: dict[str, Any]
    options: Namespace


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`.")


def parse(argv: list[str]) -> tuple[Command, Arguments]:
    argv = ["--help"] if argv in ([], ["help"]) else argv
    named = argv[0] in COMMANDS
    name, rest = (argv[0], argv[1:]) if named else ("run", argv)
    command, parser = COMMANDS[name], _parser(name)
    end = rest.index("--") if "--" in rest else len(rest)
    options, words = parser.parse_known_args(rest[:end])
    for word in words:
        if flag := _FLAG.fullmatch(word):  # named without its value, which may be a key
            known = re.findall(r"--[a-z-]+", parser.format_help())
            parser.error(f"There is no flag {flag[1]} here" + _suggestion(flag[1], known))
    words += rest[end + 1 :]

    takes = command.takes.split()
    if len(words) < len(takes):
        words += _reclaimed(options, is_paid=name != "search")
    if len(words) < len(takes):
        parser.error(f"Give the {takes[len(words)]}" + (" (an id, a prefix or last)" if takes == ["RUN"] else ""))
    if len(words) > len(takes) and command.takes in ("", "RUN"):
        parser.error(f"Too many words for {name} (a question that starts with that word needs quotes)")
    if not named:
        _refuse_mistyped_command(words)
    run = words.pop(0) if "RUN" in takes else None
    return command, Arguments(run, " ".join(words), given_settings(options), options)


def _parser(name: str) -> _Parser:
    command, is_main = COMMANDS[name], name == "run"
    listed = (f"  {f'{each} {it.takes}':24}{it.summary}" for each, it in COMMANDS.items() if each != "run")
    parser = _Parser(
        prog="deepthink" if is_main else f"deepthink {name}",
        usage=" ".join(filter(None, ["%(prog)s", command.takes, "[flags]"])),
        description=_ABOUT.format(commands="\n".join(listed)) if is_main else command.summary,
        epilog=_NOTES if is_main else None,
        formatter_class=partial(RawDescriptionHelpFormatter, max_help_position=27),
        allow_abbrev=False,
    )
    for flags, shape in command.options.items():
        parser.add_argument(*flags.split(), **shape)
    if is_main:
        parser.add_argument("--version", action="version", version=f"deepthink {installed_version()}")
    add_settings(parser, command.settings)
    return parser


def installed_version() -> str:
    from importlib.metadata import version

    return version("deepthink-graph")


def _reclaimed(options: Namespace, *, is_paid: bool) -> list[str]:
    """The question in `--docs a b "question"`, which the flag took for one more value."""

    def is_value(name: str, word: str) -> bool:
        if name == "url":
            return bool(re.fullmatch(r"\w+://\S+", word))
        return os.path.lexists(word) or (is_paid and bool(_PATH_LIKE.fullmatch(word)))

    for name in TAKE_SEVERAL:
        for values in reversed(getattr(options, name, [])):
            tail = list(dropwhile(partial(is_value, name), values[1:]))
            # What stands before a whole question is a mistyped path, and is left to be refused as one.
            if (is_paid and len(tail) == 2) or any(" " in word for word in tail):
                tail = tail[-1:]
            if tail:
                del values[-len(tail) :]
                return tail
    return []


def _refuse_mistyped_command(words: list[str]) -> None:
    """A slip of the finger must not start a paid run."""
    first = words[0]
    suggestion = _suggestion(first.lower(), COMMANDS, cutoff=0.75)
    if first in COMMANDS:
        raise UsageError(f"The command comes first, then its flags: `deepthink {first} ...`.")
    names_a_run = len(words) == 2 and re.fullmatch(r"last|[0-9]{8}\S*", words[1])
    if re.fullmatch(r"[A-Za-z][A-Za-z_-]*", first) and (suggestion or names_a_run or len(words) == 1):
        raise UsageError(f"There is no command {first!r}{suggestion}. To ask it as a question, put `run` before it.")


def _suggestion(word: str, known: Iterable[str], cutoff: float = 0.8) -> str:
    return "".join(f" (did you mean {match}?)" for match in get_close_matches(word, list(known), 1, cutoff))
