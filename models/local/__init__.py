"""`local:REPO_OR_FOLDER`: a model that runs on this machine, with no key and no server."""

import os
import re
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...domain.notices import UsageError

if TYPE_CHECKING:
    from .chat import LocalChat

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_loaded: dict[str, "LocalChat"] = {}
_loading = threading.Lock()


def check(name: str) -> None:
    """Raises UsageError for what can be known without the network."""
    if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
        raise UsageError(f'Model local:{name} needs the `local` extra: in the checkout, run pip install ".[local]".')
    _source(name)


def load(name: str) -> "LocalChat":
    """Blocks while the model is downloaded and read, once for each process."""
    from .chat import LocalChat
    from .engine import Engine

    check(name)
    source = _source(name)
    with _loading:
        if source not in _loaded:
            engine = Engine(source)
            _loaded[source] = LocalChat(engine=engine, profile={"max_input_tokens": engine.window})
        return _loaded[source]


def _source(name: str) -> str:
    """A folder's absolute path, or a repository's name."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (the method raises for an unknown user)
    if name and folder.is_dir():
        if not ((folder / "config.json").is_file() and any(folder.glob("*.safetensors"))):
            raise UsageError(f"Model local:{name} is a folder without config.json and .safetensors weights.")
        return str(folder.resolve())
    if name.lower().endswith(".gguf"):
        raise UsageError(f"Model local:{name} is a GGUF file; serve it with Ollama or llama.cpp, and use that server.")
    if not _REPOSITORY.fullmatch(name):
        raise UsageError(f"Model local:{name} is neither a folder that exists nor a Hugging Face name, OWNER/MODEL.")
    return name
