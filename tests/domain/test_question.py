import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.notices import UsageError
from deepthink.domain.question import MAX_QUESTION_CHARS, language_code, language_of, read_question, slug


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("--solo Which one?", "Which one?"),
        ("Which --gpt-5.5 one?", "Which one?"),
        ("--solo --gpt-5.5\nWhich one? --solo", "Which one?"),
        ("どちらがよい？--solo", "どちらがよい？"),
        ("どちら　--solo", "どちら"),
        ("Which?\n--solo\n    a  b", "Which?\n    a  b"),
    ],
)
def test_a_solo_word_is_taken_out(typed, question):
    assert read_question(typed) == (question, True)


@pytest.mark.parametrize(
    "typed", ["Is gpt-5.5 good?", "Use --solo-mode or x--solo?", "What does `run --solo now` do?", "a\n\n\tb  c"]
)
def test_other_text_is_left_alone(typed):
    assert read_question(typed) == (typed, False)


def test_the_question_can_be_stored():
    assert read_question("\ufeff a\0b\ud800\r\nc ") == ("ab\nc", False)


@pytest.mark.parametrize("typed", ["", " \n　", "--solo", "\0\u200b"])
def test_an_empty_question_is_refused(typed):
    with pytest.raises(UsageError, match="empty"):
        read_question(typed)


def test_the_limit():
    assert read_question("a" * MAX_QUESTION_CHARS)[0]
    with pytest.raises(UsageError, match="100,000"):
        read_question(" " * (MAX_QUESTION_CHARS + 1))


def test_slug():
    assert slug("Postgres / MySQL? 🙂") == "Postgres-MySQL"
    assert slug("どちら？") == "deepthink"
    assert slug("a" * 39 + " b") == "a" * 39


@settings(derandomize=True, database=None)
@given(st.text())
def test_a_slug_is_always_a_short_safe_name(question):
    assert re.fullmatch(r"(?=.{1,40}$)[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*", slug(question))


LANGUAGES = {
    "ja": [
        "移行すべきか？",
        "ReactとVue",
        "PostgreSQL logical replication vs Debezium for CDC、どちらがいい？",
        "https://example.com/what-is-the-best-of-the-two を要約して",
        "Infrastructure as Code の導入是非",
        "Time to Live はどう決める？",
        "原発再稼働是非",
        "AWS or GCP 比較",
        "東京本社移転",
        "ﾏｲｸﾛｻｰﾋﾞｽ vs ﾓﾉﾘｽ",
        "このエラーの原因を教えて\nThe connection to the server was closed by the peer and it is not retried.",
        "The connection to the server was closed by the peer.\nこれの原因は？",
        "「Should we use the new API or not」に答えて",
    ],
    "en": [
        "Should we migrate?",
        "Postgres vs MySQL",
        "What does もったいない mean in business?",
        "Is 「働き方改革は失敗だった」 a fair claim?",
        "Should we adopt 改善?",
        "Is 進撃の巨人 overrated?",
        "Explain おもてなし",
        "Should we open a café in Los Angeles?",
        "Is this contract fair?\n甲は乙に対して、本契約に基づく対価を支払うものとする。",
    ],
    "und": [
        "我们应该使用哪个数据库？",
        "我們應該使用哪個資料庫",
        "React和Vue的区别",
        "어떤 데이터베이스를 써야 할까요?",
        "¿Debemos usar Postgres o MySQL?",
        "Sollten wir Rust oder Go verwenden?",
        "Faut-il migrer vers Kubernetes ?",
        "Стоит ли переходить на Rust?",
        "Is het beter om te huren of te kopen?",
    ],
}


@pytest.mark.parametrize(("language", "question"), [(code, each) for code in LANGUAGES for each in LANGUAGES[code]])
def test_language_of(language, question):
    assert language_of(question) == language


def test_language_code():
    assert {language_code(each) for each in ("ja", "ja-JP", "JA", "jp", "ja_JP")} == {"ja"}
    assert [language_code(each) for each in ("en-US", "FR", "zh-TW")] == ["en", "fr", "zh-TW"]
