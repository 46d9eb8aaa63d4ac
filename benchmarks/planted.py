"""Twenty facts planted in forty pages of real prose: how many of them reach the deliberators?

    python -m benchmarks.planted serve --data PATH    serves the pages, and prints the question and the settings
    python -m benchmarks.planted score RUN_FOLDER     counts the facts in that run's evidence

A real model has to make the run in between: a scripted one cannot tell what is relevant.
"""

import argparse
import json
import threading
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from support.web import WebServer

from .pages import RESULTS, Page, Paragraph, cut, read_corpus, search

PAGES = 40
TARGET = 17
PLANTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
FACTS: list[dict[str, Any]] = PLANTED["facts"]


def plant(web: WebServer, corpus: Iterable[Page]) -> None:
    """The pages are cut from the documents nearest the question. Each fact goes to the free one nearest its topic."""
    documents = {str(number): document for number, document in enumerate(corpus)}
    nearest = (documents[key] for key, _ in search(documents, f"{PLANTED['question']} {PLANTED['first_queries']}"))
    pages = {f"/articles/{number}": page for number, page in enumerate(islice(cut(nearest), PAGES), 1)}
    hosts: list[str] = []
    for fact in FACTS:
        hosts.append(next(path for path, _ in search(pages, fact["topic"]) if path not in hosts))

    searchable = dict(pages)
    for fact, path in zip(FACTS, hosts, strict=True):
        _insert(pages[path], fact["text"])
        if "link" in fact:
            lead, words = fact["link"]
            _insert(pages[hosts[fact["linked_from"] - 1]], f"{lead}{words}.", (path, words))
            del searchable[path]
    for path, page in pages.items():
        web.add_page(path, page.html())
    web.results = lambda query: [
        {"url": web.url + path, "title": pages[path].title, "content": snippet}
        for path, snippet in search(searchable, query)[:RESULTS]
    ]


def score(run_folder: Path) -> dict[str, Any]:
    passages = json.loads((run_folder / "passages.json").read_text(encoding="utf-8"))
    texts = [" ".join(passage["text"].split()) for passage in passages.values()]
    missed = [number for number, fact in enumerate(FACTS, 1) if not any(fact["text"] in text for text in texts)]
    kinds: dict[str, list[bool]] = {"all": []}
    for number, fact in enumerate(FACTS, 1):
        names = ["all", "with keywords" if fact["keywords"] else "without keywords"]
        for name in [*names, "behind a link"] if "link" in fact else names:
            kinds.setdefault(name, []).append(number not in missed)
    return {name: f"{sum(found)} of {len(found)}" for name, found in kinds.items()} | {"missed": missed}


def _insert(page: Page, text: str, link: tuple[str, str] | None = None) -> None:
    """In the middle of the page, and after anything that was put there before."""
    planted = [index for index, each in enumerate(page.paragraphs) if any(each.text == fact["text"] for fact in FACTS)]
    before = planted[0] if planted else len(page.paragraphs) // 2
    page.paragraphs.insert(before + 1, Paragraph(page.paragraphs[before].heading, text, link))


def _serve(data: Path) -> None:
    with WebServer() as web, suppress(KeyboardInterrupt):
        plant(web, read_corpus(data))
        print(json.dumps({"question": PLANTED["question"], "settings": web.settings | {"no_local": True}}), flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("serve").add_argument("--data", type=Path, required=True, help="folder that holds peps/docs")
    commands.add_parser("score").add_argument("run_folder", type=Path)
    options = parser.parse_args()
    if options.command == "serve":
        _serve(options.data)
    else:
        print(json.dumps(score(options.run_folder), indent=2))
