"""Imports run downward only."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = ["cli", "graph", "nodes", "models", "sources", "reports", "storage", "prompts", "domain"]


def imported(path):
    package = ".".join(["deepthink", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_above_it(layer):
    above = tuple(f"deepthink.{name}" for name in LAYERS[: LAYERS.index(layer)])
    files = list((ROOT / layer).rglob("*.py"))

    assert files
    assert [(path.name, name) for path in files for name in imported(path) if name.startswith(above)] == []


def test_the_domain_imports_nothing_that_does_input_or_output():
    doing = {"os", "io", "socket", "sqlite3", "subprocess", "asyncio", "httpx", "langgraph", "langchain_core"}

    assert not doing & {name.split(".")[0] for path in (ROOT / "domain").glob("*.py") for name in imported(path)}
