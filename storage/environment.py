"""Settings and keys from the process's variables and from .env."""

import os
import re
from pathlib import Path
from typing import Any, get_origin

from dotenv import dotenv_values
from platformdirs import user_cache_path
from pydantic import ValidationError

from ..domain.notices import UsageError
from ..domain.settings import Settings

PREFIX = "DEEPTHINK_"
SERVER_PREFIX = f"{PREFIX}SERVER_"  # these tell a server about its callers, and are no settings of a run


def variables(root: Path | None = None) -> dict[str, str]:
    """The process's variables over those of the project's .env. Empty ones count as unset."""
    dotenv = _absolute(root or Path.cwd()) / ".env"
    try:
        from_file = dotenv_values(dotenv, encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{dotenv} is not UTF-8 text; save it as UTF-8.") from None
    return {name: value for source in (from_file, os.environ) for name, value in source.items() if value}


def checked_settings(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise UsageError(f"Setting {first['loc'][0]}: {problem.removeprefix('Value error, ')}.") from None


def load_settings(given: Settings | None = None) -> Settings:
    """The given settings, over DEEPTHINK_* variables, over the defaults, with every path made absolute."""
    explicit = given.model_dump(exclude_unset=True) if given else {}
    found = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in variables(explicit.get("root")).items()
        if name.startswith(PREFIX) and not name.startswith(SERVER_PREFIX)
    }
    settings = checked_settings({name: _parsed(name, value) for name, value in found.items()} | explicit)
    root, cache_dir = folders(settings)
    paths = {"docs": list(map(_absolute, settings.docs)), "rubric": settings.rubric and _absolute(settings.rubric)}
    return settings.model_copy(update={"root": root, "cache_dir": cache_dir, **paths})


def folders(settings: Settings) -> tuple[Path, Path]:
    """The project root and the cache."""
    return _absolute(settings.root or Path.cwd()), _absolute(settings.cache_dir or user_cache_path("deepthink"))


def split_list(value: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,\n]", value) if item.strip()]


def _parsed(name: str, value: str) -> str | list[str]:
    field = Settings.model_fields.get(name)
    return split_list(value) if field and get_origin(field.annotation) is list else value


def _absolute(path: Path) -> Path:
    return path.expanduser().resolve()
