"""A project, a model server and a web, all on this machine: what most tests run deepthink in."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.environment import as_variables
from support.model import ModelServer
from support.player import Player
from support.web import WebServer, article

QUESTION = "Should we use Postgres or SQLite?"

FILES = {
    "notes/load.md": "# Write load\n\nOur service has twelve workers, and Postgres took their write load with ease.\n",
    "notes/ops.md": "# Operations\n\nNobody here has set up replication, measured its lag or restored backups.\n",
}
PAGES = {
    "/locking": (
        "SQLite locking",
        [
            "SQLite allows one writer at a time, and its locking makes the other writers wait for their turn.",
            "In write-ahead mode readers are not blocked by the writer, which suits most small services well.",
        ],
    ),
    "/postgres": (
        "Postgres under write load",
        [
            "Postgres locks single rows, so its write load can be spread over many connections at once.",
            "That comes at the price of a server process which somebody has to run, watch and upgrade.",
        ],
    ),
}


@dataclass
class World:
    root: Path
    model: ModelServer
    web: WebServer
    player: Player

    @property
    def settings(self):
        return {"root": self.root, "base_url": self.model.url, **self.web.settings}

    @property
    def variables(self):
        """The same settings, but for the root, as a process's environment."""
        return os.environ | as_variables({"base_url": self.model.url, **self.web.settings})

    def requests(self, role):
        return [request for request in self.model.requests if request.role == role]

    def command(self, *arguments):
        return [sys.executable, "-m", "deepthink.cli", *arguments]

    def run(self, *arguments, **options):
        """The terminal command, in the project, with no terminal attached."""
        defaults = {"cwd": self.root, "env": self.variables, "input": "", "encoding": "utf-8", "timeout": 120}
        return subprocess.run(self.command(*arguments), capture_output=True, **defaults | options)


@contextmanager
def open_world(root):
    subprocess.run(["git", "init", "-q", root], check=True)
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    with ModelServer() as model, WebServer() as web:
        for path, (title, paragraphs) in PAGES.items():
            web.add_page(path, article(title, paragraphs))
        model.reply = player = Player()
        yield World(root, model, web, player)
