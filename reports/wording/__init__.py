"""Fixed wording in English and Japanese. Each TOML file here holds `"key" = { en = "...", ja = "..." }` entries."""

import tomllib
from importlib.resources import files

from ...domain.notices import Notice

# Read on import, since a server's event loop may not touch the disk.
WORDING: dict[str, dict[str, str]] = {
    key: entry
    for file in files(__name__).iterdir()
    if file.name.endswith(".toml")
    for key, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
}


def word(key: str, language: str, /, **values: object) -> str:
    """Plain text. Languages other than Japanese get English."""
    return WORDING[key]["ja" if language == "ja" else "en"].format(**values)


def say(notice: Notice, language: str) -> str:
    return word(notice["code"], language, **notice["values"])
