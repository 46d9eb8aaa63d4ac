"""A flag for each field of `Settings`. Only those that were given reach a run."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from ..domain.settings import SECRETS, Settings
from ..storage.environment import split_list

# A key on a command line is visible to every process; `--yes` stands with the other answers to the user gate.
FLAGGED = [name for name in Settings.model_fields if name not in {*SECRETS, "unattended"}]
TAKE_SEVERAL = ("docs", "url")  # after one flag, as a shell's glob gives them

_GROUPS = {
    "thinking": ("effort", "solo", "lenses", "language", "rubric", "rubric_text"),
    "local files": ("docs", "no_local", "root", "cache_dir"),
    "the web": ("no_web", "url", "search", "search_url", "databases", "allow_domains", "deny_domains", "allow_hosts"),
    "budget": ("max_cost", "max_tokens"),
    "models": (
        *(name for name in FLAGGED if name.endswith("model")),
        *("base_url", "context_window", "max_concurrency", "timeout"),
    ),
}
_PLACEHOLDERS = {  # by the last word of the name
    "model": "NAME",
    "url": "URL",
    "docs": "PATH",
    "root": "PATH",
    "dir": "PATH",
    "rubric": "FILE",
    "cost": "USD",
    "timeout": "SECONDS",
    "language": "CODE",
    "domains": "DOMAIN",
    "hosts": "HOST",
    "lenses": "TEXT",
    "text": "TEXT",
}


def add_settings(parser: ArgumentParser, names: Collection[str]) -> None:
    ungrouped = [name for name in FLAGGED if not any(name in group for group in _GROUPS.values())]
    for title, members in {**_GROUPS, "other settings": ungrouped}.items():
        group = parser.add_argument_group(title)
        for name in (each for each in members if each in names):
            group.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, **_shape(name))
    if "solo" in names:
        parser.add_argument("--gpt-5.5", dest="solo", action="store_true", default=SUPPRESS, help=SUPPRESS)


def given_settings(parsed: Namespace) -> dict[str, Any]:
    """Still as text: `Settings` converts and checks them."""
    given = {name: value for name, value in vars(parsed).items() if name in FLAGGED}
    for name, values in given.items():
        if name in TAKE_SEVERAL:
            given[name] = [value for group in values for value in group]
        elif isinstance(values, list) and name != "lenses":
            given[name] = split_list(",".join(values))
    return given


def _shape(name: str) -> dict[str, Any]:
    field = Settings.model_fields[name]
    described = (field.description or "").replace("%", "%%")
    if field.annotation is bool:
        return {"action": "store_true", "help": described}
    placeholder = "|".join(_choices(field)) or _PLACEHOLDERS.get(name.rpartition("_")[2], "N")
    if name in TAKE_SEVERAL:
        return {"action": "append", "nargs": "+", "metavar": placeholder, "help": described}
    if get_origin(field.annotation) is list:
        return {"action": "append", "metavar": placeholder, "help": f"{described} Repeatable."}
    return {"metavar": placeholder, "help": f"{described} [{field.default}]" if field.default else described}


def _choices(field: FieldInfo) -> tuple[str, ...]:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())
