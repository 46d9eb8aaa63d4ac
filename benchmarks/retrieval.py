"""How many of a query's gold documents are among the first ten that local search finds, beside bm25s.

python -m benchmarks.retrieval --data PATH    (needs the `bench` extra)
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from deepthink.sources.local import LocalFiles

DOCUMENTS = 10
PASSAGES = 30  # enough to hold ten different documents
_CJK = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff]{2,}")


def baseline_tokens(texts: list[str]) -> Any:
    """English stems and CJK character pairs."""
    import bm25s
    import Stemmer

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0]) - 1))} "

    spaced = [text if text.isascii() else _CJK.sub(pairs, text) for text in texts]
    return bm25s.tokenize(spaced, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


def baseline_index(texts: list[str]) -> Any:
    import bm25s

    index = bm25s.BM25()
    index.index(baseline_tokens(texts), show_progress=False)
    return index


def measure(data: Path) -> dict[str, dict[str, float]]:
    """Mean recall for each `retrieval_*` folder, which holds corpus.jsonl and queries.jsonl."""
    return {folder.name: _measure_set(folder) for folder in sorted(data.glob("retrieval_*"))}


def _measure_set(folder: Path) -> dict[str, float]:
    corpus, queries = _rows(folder / "corpus.jsonl"), _rows(folder / "queries.jsonl")
    texts = [f"{row['title']}\n\n{row['text']}" for row in corpus]
    questions = [query["query"] for query in queries]
    theirs, _ = baseline_index(texts).retrieve(baseline_tokens(questions), k=DOCUMENTS, show_progress=False)

    def recall(rankings: Any) -> float:
        found = ({corpus[number]["id"] for number in ranking} for ranking in rankings)
        golds = (set(query["gold_ids"]) for query in queries)
        return round(mean(len(ids & gold) / len(gold) for ids, gold in zip(found, golds, strict=True)), 3)

    return {"queries": len(queries), "deepthink": recall(_search(texts, questions)), "bm25s": recall(theirs)}


def _search(texts: list[str], questions: list[str]) -> list[list[int]]:
    with tempfile.TemporaryDirectory() as scratch:
        docs = Path(scratch, "docs")
        docs.mkdir()
        for number, text in enumerate(texts):
            (docs / f"d{number}.txt").write_text(text, encoding="utf-8")
        files = LocalFiles(root=docs, include_root=False, docs=[docs], cache_dir=Path(scratch, "cache"))
        found = [[int(passage["source"][1:-4]) for passage in files.search(query, PASSAGES)] for query in questions]
        files.close()
    return [list(dict.fromkeys(numbers))[:DOCUMENTS] for numbers in found]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder that holds the retrieval_* sets")
    print(json.dumps(measure(parser.parse_args().data), indent=2))
