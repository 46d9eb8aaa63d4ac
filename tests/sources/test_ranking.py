import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.sources.duplicates import without_repeats
from deepthink.sources.ranking import rank
from deepthink.sources.reading import text_document

FILLER = " ".join(f"{first}{second}" for first in ("ba", "ko", "lu", "mi", "ra", "su") for second in "bcdfghjklmpqrvw")


def distinct(passages):
    return list(without_repeats(passages))


def passage(text, source="page"):
    return text_document(text, source=source, title="", kind="web").passages[0]


def ranked(query, *texts):
    return [found["text"] for found in rank(query, [passage(text, text) for text in texts])]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("migrating databases", "The database migration took a week."),
        ("価格はいくらですか", "新しいプランの価格を決めた。"),
        ("税", "消費税は含まない。"),
        ("ｻｰﾊﾞｰ ＡＰＩ", "サーバーのapiを使う。"),
        ("データ", "顧客のデ\nー\nタを移す。"),
        ("retry policy", "const x = getRetryPolicy();"),
        ("getRetryPolicy", "x = get_retry_policy()"),
        ("http server", "new HTTPServer()"),
        ("postgresql", "PostgreSQLを使う。"),
        ("cafe", "Le café est ouvert."),
        ("refund", r'{"body": "Hello,\nRefund it."}'),
        ("to be", "To be, or else."),
    ],
)
def test_a_query_finds_its_words_however_they_are_written(query, text):
    assert ranked(query, "Something unrelated.", "関係のない話です。", text)[0] == text


def test_an_identifier_outranks_its_scattered_parts():
    assert ranked("max_retry_count", "count each retry up max", "x y max_retry_count")[0] == "x y max_retry_count"


def test_passages_that_match_nothing_come_last():
    assert ranked("cost", "Nothing here.", "The cost is low.") == ["The cost is low.", "Nothing here."]


def test_one_source_does_not_fill_the_list():
    many = [passage(f"cache cache note {number}", "long") for number in range(10)]
    found = rank("cache", [*many, passage("cache remark here too", "short")])[:5]
    assert "short" in [item["source"] for item in found]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text('"*^:()- ANDORNEAR\0{}+'))
def test_any_query_is_only_words(query):
    assert sorted(ranked(query, "one thing", "another")) == ["another", "one thing"]


@pytest.mark.parametrize("copy", [FILLER.upper(), FILLER.replace(" ", "\n"), f"{FILLER} Read on.", FILLER[4:]])
def test_near_duplicates_are_dropped(copy):
    assert distinct([passage(FILLER, "first"), passage(copy, "mirror")]) == [passage(FILLER, "first")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("it rose 12%", "it rose 21%"),
        ("a margin of 5", "a margin of -5"),
        ("up to 5 MB", "up to 5 GB"),
        ("it takes two days", "it takes three days"),
        ("it is supported", "it is not supported"),
        ("it does work", "it doesn't work"),
        ("it is safe", "it is unsafe"),
        ("not cheap but fast", "cheap but not fast"),
        ("the buyer is Acme", "the buyer is Globex"),
        ("対応しています", "対応していません"),
        ("期限は三日", "期限は五日"),
    ],
)
def test_passages_that_disagree_are_both_kept(one, other):
    assert len(distinct([passage(f"{FILLER} {one}"), passage(f"{FILLER} {other}")])) == 2
