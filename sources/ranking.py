"""Ranking passages: BM25, spread over sources, without near-duplicates."""

import json
import sqlite3
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from itertools import islice

from ..domain.evidence import Passage
from .duplicates import without_repeats
from .terms import TOKENIZER, index_terms, parse_query

CREATE_TERMS = (
    f"""CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(label, body, content='', tokenize="{TOKENIZER}")"""
)

_LABEL_WEIGHT = 2.0
_PAIR_WEIGHT = 0.2
_REPEAT_DISCOUNT = 0.85  # each further passage of a source has to be this much better to keep its place
_MOST_REPEATS = 3  # past this the discount stays, so that the one document that matters can still fill the list
# One statement, since after each the thread has to wait for the interpreter lock again.
_INSERT_ALL = """INSERT INTO terms (rowid, label, body)
    SELECT key, json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"""
_MATCHES = f"SELECT rowid, -bm25(terms, {_LABEL_WEIGHT}, 1) FROM terms WHERE terms MATCH ? ORDER BY 2 DESC LIMIT ?"


def rank(query: str, passages: Sequence[Passage]) -> list[Passage]:
    """The best first, repeats and all. Those that match no term come last, each source's opening first."""
    rows = [[index_terms(f"{p['title']} {p['location']['name']}"), index_terms(p["text"])] for p in passages]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(CREATE_TERMS)
        database.execute(_INSERT_ALL, [json.dumps(rows, ensure_ascii=False)])
        scores = score(database, query, len(passages))
    matched = spread((row, passages[row]["source"], value) for row, value in scores.items())
    others = spread((row, passage["source"], 1.0) for row, passage in enumerate(passages) if row not in scores)
    return [passages[row] for row in (*matched, *others)]


def best(ranked: Iterable[Passage], limit: int) -> list[Passage]:
    return list(islice(without_repeats(ranked), max(limit, 0)))


def score(database: sqlite3.Connection, query: str, depth: int) -> dict[int, float]:
    """The scores of the best `depth` rows of a `terms` table."""
    words, pairs = parse_query(query)
    scores = dict(database.execute(_MATCHES, (words, depth))) if words else {}
    for row, value in database.execute(_MATCHES, (pairs, depth)) if pairs else ():
        if row in scores:
            scores[row] += _PAIR_WEIGHT * value
    return scores


def spread(scored: Iterable[tuple[int, Hashable, float]]) -> list[int]:
    """Rows, each given with its source and score, in an order that keeps one source from filling the list."""
    taken: Counter[Hashable] = Counter()
    discounted = []
    for row, source, value in sorted(scored, key=lambda item: (-item[2], item[0])):
        discounted.append((-value * _REPEAT_DISCOUNT ** min(taken[source], _MOST_REPEATS), row))
        taken[source] += 1
    return [row for _, row in sorted(discounted)]
