"""Stores a run, paused at the user gate, as this version writes it.

    PYTHONPATH=tests python tests/faults/stored/make.py

Run it once for each new format. The folders of earlier formats stay, since users have such runs.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import zstandard

from deepthink.domain.state import FORMAT_VERSION
from deepthink.graph import think
from support.world import QUESTION, open_world

NOWHERE = "/project"
STORED = Path(__file__).resolve().parent


def without(text, folder):
    """Padded to the same length, which MessagePack has written in front of each string."""
    return text.replace(bytes(folder), NOWHERE.ljust(len(bytes(folder)), "_").encode())


def keep_last_checkpoint(path, scratch):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function(
            "clean", 1, lambda blob: zstandard.compress(without(zstandard.decompress(blob), scratch))
        )
        [last] = database.execute("SELECT max(checkpoint_id) FROM checkpoints WHERE checkpoint_ns = ''").fetchone()
        for table, column in (("checkpoints", "checkpoint"), ("writes", "value")):
            database.execute(f"DELETE FROM {table} WHERE checkpoint_id != ?", [last])
            database.execute(f"UPDATE {table} SET {column} = clean({column})")
        database.execute("VACUUM")


def main():
    with tempfile.TemporaryDirectory() as name, open_world(Path(name).resolve() / "root") as world:
        scratch = world.root.parent
        settings = {"root": world.root, "cache_dir": scratch / "cache", "base_url": world.model.url, "no_web": True}
        os.chdir(scratch)
        run = Path(think(QUESTION, **settings, on_approval=lambda _: None).run_dir)
        keep_last_checkpoint(run / "checkpoints.sqlite", scratch)
        (run / "run.json").write_bytes(without((run / "run.json").read_bytes(), scratch))
        remade = shutil.ignore_patterns("*.md", ".lock", "passages.json", "replies")
        shutil.copytree(run, STORED / f"format-{FORMAT_VERSION}" / run.name, ignore=remade)


if __name__ == "__main__":
    main()
