import random
import string
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks import counts
from benchmarks.counts import Sent
from benchmarks.pages import Page, Paragraph
from benchmarks.stage import Stage
from benchmarks.workload import cited_passages
from deepthink.graph import think


@pytest.fixture(scope="module")
def corpus():
    """Forty documents with about the word, sentence and section lengths of technical prose."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 8))) for _ in range(5000)]

    def phrase(length):
        return " ".join(chance.choices(words, k=length)).capitalize()

    def section():
        heading = phrase(3)
        return [Paragraph(heading, " ".join(f"{phrase(20)}." for _ in range(3))) for _ in range(5)]

    return [Page(phrase(7), [paragraph for _ in range(10) for paragraph in section()]) for _ in range(40)]


def test_the_reference_workload_keeps_to_its_counts(corpus, tmp_path):
    with closing(Stage(corpus)) as stage:
        stage.set(rounds=4)
        result = think("Which way should we go?", root=tmp_path, **stage.settings())
        calls, pages = stage.sent(), stage.pages_read()
    rounds = counts.by_round(calls)
    assert (result.outcome, pages) == ("passed", 40)
    assert [len(each) for each in rounds] == [15, 5, 5, 5]
    assert [counts.chain(each) for each in rounds] == [7, 3, 3, 3]
    assert 10_000 <= counts.brief_tokens(calls) <= 11_000
    assert counts.tokens(rounds[0]) <= 140_000
    assert counts.tokens(calls) <= 400_000
    assert counts.cacheable_share(calls) >= 0.6
    assert counts.verbatim_share(calls, cited_passages(Path(result.run_dir))) == 1


def test_calls_that_overlap_count_once_in_the_chain():
    spans = [(0, 10), (1, 2), (3, 4), (3.5, 6), (11, 12)]
    assert counts.chain([Sent("explore", "", 0, *span) for span in spans]) == 3


@pytest.mark.parametrize(
    ("role", "finished", "shared", "share"),
    [("deliberate", 1, 1024, 0.5), ("deliberate", 1, 1023, 0), ("deliberate", 9, 1024, 0), ("frame", 1, 1024, 0)],
)
def test_a_prefix_is_cacheable_if_long_finished_and_under_one_schema(role, finished, shared, share):
    earlier = Sent(role, "four" * shared, shared, 0, finished)
    calls = [earlier, Sent("gate", "", 0, 2, 3), Sent("deliberate", "four" * 2048, 2048, 4, 5)]
    assert counts.cacheable_share(calls) == share
