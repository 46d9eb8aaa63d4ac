import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from deepthink.domain.notices import UsageError
from deepthink.domain.tokens import estimate_tokens
from deepthink.reports.wording import say
from deepthink.sources.document import Unreadable
from deepthink.sources.local import LocalFiles, check_paths

KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'Ab1+' * 16}\n-----END RSA PRIVATE KEY-----\n"


class Project:
    def __init__(self, folder):
        self.root, self.cache, self.opened = folder / "project", folder / "cache", []
        self.root.mkdir()
        self.git("init")

    def git(self, *arguments):
        subprocess.run(["git", "-C", self.root, *arguments], check=True, capture_output=True)

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def open(self, *docs, include_root=True, **options):
        paths = [self.root / name for name in docs]
        self.opened.append(
            LocalFiles(root=self.root, include_root=include_root, docs=paths, cache_dir=self.cache, **options)
        )
        return self.opened[-1]

    def cached_bytes(self):
        return b"".join(file.read_bytes() for file in self.cache.rglob("*") if file.is_file())


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    for files in project.opened:
        files.close()


def notes(*names):
    return {name: f"walrus {number}" for number, name in enumerate(names)}


def found(files, query="walrus"):
    return {passage["source"] for passage in files.search(query, 50)}


def skipped(files):
    problems = files.refresh().skipped
    assert all(say(problem["reason"], language) for problem in problems for language in ("en", "ja"))
    return {problem["source"]: problem["reason"]["code"].removeprefix("files.") for problem in problems}


def test_ignored_and_untracked_hidden_files_are_left_out_unless_named(project):
    project.write(notes("a.md", "build/b.md", "data/c.md", ".notes/d.md", ".github/e.md", "x.log", "sub/f.md"))
    project.write({".gitignore": "build/\ndata/*\n*.log\n"})
    project.git("add", ".github")
    project.git("init", "sub")
    assert found(project.open()) == {"a.md", ".github/e.md", "sub/f.md"}
    named = project.open("build", "data", ".notes", "x.log", include_root=False)
    assert found(named) == {"build/b.md", "data/c.md", ".notes/d.md", "x.log"}
    assert named.refresh().named == ["x.log"]


def test_a_project_that_ignores_all_but_a_few_files_keeps_the_rest_private(project):
    project.write({".gitignore": "*\n!a.md\n", **notes("a.md", "diary.md", "tax/return.md")})
    assert found(project.open()) == found(project.open(".")) == {"a.md"}
    project.root /= "tax"
    assert found(project.open()) == set()


def test_ignore_rules_hold_without_git_installed(project, monkeypatch):
    project.write(notes("src/a.md", "src/x.log", "src/in/b.md", "src/in/c.md", "src/.d.md"))
    project.write({".gitignore": "*.log\n!\n", "src/in/.gitignore": "/b.md\n"})
    monkeypatch.setenv("PATH", "")
    assert found(project.open("src", include_root=False)) == {"src/a.md", "src/in/c.md"}


def test_a_root_outside_git_is_not_searched(project):
    project.write(notes("a.md"))
    shutil.rmtree(project.root / ".git")
    assert project.open().refresh().files == 0


def test_credentials_are_never_read_even_if_tracked_or_named(project):
    secret = [".env", ".env.local", "prod.env", "id_rsa", "tls/site.pem", "config/secrets.yaml", ".aws/config"]
    project.write(notes(*secret, ".env.example", "secrets.py", "docs/secrets.md"))
    project.write({"deploy.txt": f"walrus\n{KEY}".encode("utf-16"), "pem.py": f"walrus = '{KEY.splitlines()[0]}'"})
    project.git("add", "-f", ".")
    files = project.open(".env", attachments={"key.txt": KEY.encode(), "mine/.env": b"walrus"})
    assert found(files) == {".env.example", "secrets.py", "docs/secrets.md", "pem.py"}
    assert skipped(files) == {
        **dict.fromkeys([*secret, "mine/.env"], "credential"),
        **dict.fromkeys(["deploy.txt", "key.txt"], "private_key"),
    }
    for name in (".env", "deploy.txt", "key.txt"):
        for tool in (files.document, files.read_bytes):
            with pytest.raises(Unreadable):
                tool(name)
    assert b"Ab1+" not in project.cached_bytes()


def test_links_reach_nothing_that_is_not_covered(project):
    project.write(notes("a.md", "moved/b.md", ".env", "../outside/b.md"))
    project.git("add", "moved")
    shutil.rmtree(project.root / "moved")
    for name, target in {"moved": "../outside", "out.md": "../outside/b.md", "env.md": ".env", "same": "a.md"}.items():
        (project.root / name).symlink_to(target)
    files = project.open()
    assert found(files) == {"a.md"}
    assert skipped(files) == {
        **dict.fromkeys(["moved", "moved/b.md", "out.md"], "outside_link"),
        "env.md": "uncovered_link",
    }
    (project.root / "a.md").unlink()
    (project.root / "a.md").symlink_to("../outside/b.md")
    for path in ("a.md", "../outside/b.md", str(project.root.parent / "outside/b.md")):
        with pytest.raises(Unreadable):
            files.read_bytes(path)


def test_earlier_runs_are_evidence_only_when_a_file_is_named(project):
    project.write(notes("a.md", "docs/deepthink/r.md", ".ai-pir-runs/r/brief.md", "x/deepthink-report.md"))
    project.git("add", "-f", ".")
    assert found(project.open("docs", "docs/deepthink", ".ai-pir-runs")) == {"a.md"}
    assert found(project.open("docs/deepthink/r.md")) == {"a.md", "docs/deepthink/r.md"}


def test_unreadable_files_are_listed_on_every_run(project):
    project.write(
        {"in/logo.png": b"\x89PNG", "in/bad.pdf": b"%PDF-", "in/ok.txt": "新しい価格表です。".encode("cp932")}
    )
    os.mkfifo(project.root / "pipe")
    for _ in range(2):
        files = project.open("pipe")
        assert skipped(files) == {"in/bad.pdf": "corrupt", "in/logo.png": "not_text", "pipe": "not_regular"}
        assert found(files, "価格") == {"in/ok.txt"}


def test_a_missing_path_and_too_many_files_are_refused(project, monkeypatch):
    with pytest.raises(UsageError, match="nowhere does not exist"):
        check_paths([project.root / "nowhere"])
    project.write(notes("a", "b", "c", "d"))
    monkeypatch.setattr("deepthink.sources.local.coverage.MAX_FILES", 3)
    with pytest.raises(UsageError, match="limit of 3 files"):
        project.open().refresh()
    assert not project.cache.exists()


def test_the_index_follows_edits_and_deletions_and_keeps_cited_text(project):
    project.write({"a.md": "walrus one", "b.md": "walrus two"})
    first = project.open()
    [cited] = first.search("one", 1)
    before = (project.root / "a.md").stat()
    project.write({"a.md": "badger one"})
    os.utime(project.root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (project.root / "b.md").unlink()
    second = project.open()
    assert (found(second), found(second, "badger")) == (set(), {"a.md"})
    assert first.stored_text(cited["digest"]) == "walrus one"


def test_replaced_text_leaves_the_cache_in_time(project, monkeypatch):
    project.write({"a.md": "walrus one", "b.md": "badger", "copy.md": "badger"})
    files = project.open()
    [gone], [kept] = files.search("walrus", 1), files.search("badger", 1)
    monkeypatch.setattr("deepthink.sources.local.index.RETIRED_TEXT_SECONDS", -1)
    for name in ("a.md", "copy.md"):
        (project.root / name).unlink()
    files.refresh()
    assert (files.stored_text(gone["digest"]), files.stored_text(kept["digest"])) == (None, "badger")


def test_unchanged_files_are_not_parsed_again(project, monkeypatch):
    project.write(notes("a.md"))
    project.open().refresh()
    monkeypatch.delattr("deepthink.sources.local.indexing.read_document")
    assert found(project.open()) == {"a.md"}


def test_the_cache_is_private_and_a_damaged_or_unwritable_one_costs_nothing(project):
    project.write(notes("a.md"))
    files = project.open()
    files.refresh()
    assert not any(path.stat().st_mode & 0o077 for path in project.cache.rglob("*"))
    files.close()
    next(project.cache.rglob("*.sqlite")).write_bytes(b"junk" * 2000)
    assert found(project.open()) == {"a.md"}
    project.cache = project.root / "a.md" / "cache"
    assert found(project.open()) == {"a.md"}


def test_threads_and_processes_share_an_index(project):
    project.write(notes(*(f"{number}.md" for number in range(40))))
    script = (
        "import sys, pathlib; from deepthink.sources.local import LocalFiles;"
        "root, cache = map(pathlib.Path, sys.argv[1:]);"
        "print(len(LocalFiles(root=root, include_root=True, docs=[], cache_dir=cache).search('walrus', 99)))"
    )
    command, shared = [sys.executable, "-c", script, project.root, project.cache], project.open()
    jobs = [
        lambda: int(subprocess.check_output(command)),
        lambda: len(found(project.open())),
        lambda: len(found(shared)),
    ]
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(lambda job: job(), jobs * 3)) == [40] * 9


def test_attachments_belong_to_one_run(project):
    project.write(notes("a.md"))
    files = project.open(attachments={"a.md": b"walrus confidential"})
    assert found(files) == {"a.md", "attached/a.md"}
    assert files.refresh().named == ["attached/a.md"]
    assert files.stored_text(files.search("confidential", 1)[0]["digest"]) == "walrus confidential"
    assert found(project.open(), "confidential") == set()
    assert b"confidential" not in project.cached_bytes()


def test_paths_are_resolved_leniently_and_told_apart(project):
    project.write(notes("api/README.md", "web/README.md", "web/src/main.py", "か\u3099.md", "../common/plan.md"))
    files = project.open("../common")
    for path in ("main.py", "./web/src/main.py:12", "web\\src\\Main.py", str(project.root / "web/src/main.py")):
        assert files.read_bytes(path) == ("web/src/main.py", b"walrus 2")
    assert files.document("が.md").text == "walrus 3"
    assert files.document("plan.md").source == str(project.root.parent / "common/plan.md")
    assert files.document("api/README.md").passages[0] in files.search("walrus", 9)
    with pytest.raises(Unreadable) as refusal:
        files.document("README.md")
    assert refusal.value.reason["values"] == {"sources": "api/README.md, web/README.md"}


def test_the_profile_gives_away_no_name(project):
    project.write({"kestrel.md": "これは社内の計画です。", "plan.kestrel": "This is the kestrel plan."})
    assert project.open().refresh().profile == "2 local files (1 .md, 1 other); text: 1 Japanese, 1 English."


def test_the_map_shows_titles_symbols_and_columns_and_always_fits(project):
    project.write(
        {"README.md": "# Shop\nhello", "cart.py": "def checkout(): ...", "sales.csv": "region,amount\nEast,5\n"}
    )
    assert all(word in project.open().overview(300) for word in ("README.md: Shop", "cart.py: checkout", "amount"))
    project.write(notes(*(f"src/part{number % 12}/deep/資料{number}.md" for number in range(300))))
    files = project.open()
    for tokens in (1, 25, 60, 200, 800, 5000):
        assert estimate_tokens(files.overview(tokens)) <= tokens
    assert all(word in files.overview(800) for word in ("303 files", "README.md", "src/part11/deep/", "not shown"))
    assert files.listing("src/part1", 500).startswith("25 files")


@pytest.mark.parametrize("pattern", ["charge(", "CHARGE( | nothing", r"charge\(\w+\)", "charge(card)|"])
def test_grep_takes_words_or_a_regular_expression(project, pattern):
    project.write({"a.py": "x = 1\ncharge(card)\ncharge(card)\n", "b.py": "charge(card)\n", "c.md": "charge(card)"})
    listing, passages = project.open().grep(pattern, "*.py", 2)
    assert listing == "3 matching lines in 2 of 2 files; 2 shown.\na.py:2: charge(card)\nb.py:1: charge(card)"
    assert [passage["source"] for passage in passages] == ["a.py", "b.py"]


def test_grep_gives_up_on_a_pattern_that_would_never_end(project, monkeypatch):
    project.write({"a.txt": "a" * 200 + "!"})
    monkeypatch.setattr("deepthink.sources.local.grep.GREP_SECONDS", 0.1)
    assert "stopped early" in project.open().grep("(a|aa)+$", "", 5)[0]
    assert project.open().grep("((a{9999}){9999}){9999}", "", 5)[1] == []


def test_grep_does_not_take_the_halves_of_a_group_for_words(project):
    project.write({"a.txt": "nurseries\n", "b.txt": "(see the replies)\n"})
    assert [passage["source"] for passage in project.open().grep("nurser(y|ies)", "", 5)[1]] == ["a.txt"]
