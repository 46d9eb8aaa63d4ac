"""Installed outside the checkout, from a wheel and from a git URL, it runs the main job."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from support.world import QUESTION

ROOT = Path(__file__).parents[2]
PACKAGES = ["cli", "graph", "nodes", "models", "sources", "reports", "storage", "prompts", "domain"]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(world, tmp_path, origin):
    source, home = tmp_path / "source", tmp_path / "venv"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
        [requirement] = tmp_path.glob("*.whl")
    else:
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, cwd=source)
        requirement = f"git+{source.as_uri()}"
    venv.create(home)
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python, packages = Path(paths["scripts"], "python"), Path(paths["purelib"])
    # The dependencies are borrowed, since a test has no network. A .pth file does not pass on the editable install.
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    run(python, "-m", "pip", "--quiet", "install", *OFFLINE, "--ignore-installed", requirement)
    shutil.rmtree(source)

    output = run(Path(paths["scripts"], "deepthink"), QUESTION, "--yes", "--json", cwd=world.root, env=world.variables)

    assert json.loads(output)["outcome"] == "passed"
    assert run(python, "-c", "import deepthink.domain as d; print(d.__file__)").startswith(str(home))
    assert {path.name for path in packages.iterdir() if not path.suffix} == {"deepthink"}
    files = {path.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file()}
    assert [file for file in files if file.suffix != ".pyc" and not (packages / "deepthink" / file).exists()] == []
