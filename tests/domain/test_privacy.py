import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.privacy import scrub, terms


def scrubbed(query, local, public):
    return scrub(query, local=terms(local), public=terms(public))


@pytest.mark.parametrize("local", ["BlueFalcon", "bluefalcon_db", "blue-falcon", "BLUE_FALCON_URL", "ship Blue Falcon"])
@pytest.mark.parametrize(
    "written",
    [
        "BlueFalcon",
        "bluefalcon",
        "BLUEFALCON",
        "ＢｌｕｅＦａｌｃｏｎ",
        "blue-falcon",
        "bluefalcon_db",
        "blue falcon",
        "bluefalcon2",
    ],
)
def test_a_code_name_is_removed_however_it_is_written_even_if_its_parts_are_public(local, written):
    query, removed = scrubbed(f"{written} pricing", local, "The sky is blue. A falcon flies. Pricing, db, url, 2.")
    assert query == "pricing"
    assert len(removed) == 1


@pytest.mark.parametrize(
    ("query", "local", "public", "left", "removed"),
    [
        ("zephyr latency", "ZephyrClient latency", "latency", "latency", ["zephyr"]),
        ('"Zephyr" vs Kafka', "Zephyr vs Kafka", "kafka", "vs Kafka", ["Zephyr"]),
        ("Zephyr's cost site:zephyr.example", "zephyr", "", "cost", ["Zephyr", "zephyr.example"]),
        ("zep\u200bhyr cost", "zephyr", "", "cost", ["zephyr"]),
        ("Zoe Muller salary", "Zoë Müller", "salary", "salary", ["Zoe", "Muller"]),
        ("Сокол цена", "проект СОКОЛ", "", "цена", ["Сокол"]),
        ("budget $4,217,000", "budget: 4217000", "budget", "budget", ["4,217,000"]),
        ("churn 12.5%", "churn １２．５０％", "churn 12 5", "churn", ["12.5"]),
        ("price 450", "item,120,450", "price", "price", ["450"]),
        ("blue zephyr falcon", "BlueFalcon zephyr", "blue, falcon", "", ["zephyr", "blue falcon"]),
        ("ハヤブサの移行費用", "次期ハヤブサプロジェクトでは", "移行の費用", "の移行費用", ["ハヤブサ"]),
        ("ﾊﾔﾌﾞｻ 価格", "ハヤブサの価格", "価格", "価格", ["ハヤブサ"]),
        ("ハヤブサシステム 価格", "ハヤブサは", "システムの価格", "システム 価格", ["ハヤブサ"]),
        ("ブルー・ファルコン 価格", "ブルーファルコン", "価格", "価格", ["ブルーファルコン"]),
        ("朱雀計画の予算", "来期は朱雀計画を進める", "計画と予算", "計画の予算", ["朱雀"]),
        ("朱雀 事例", "新規朱雀案件", "", "事例", ["朱雀"]),
        ("隼 事例", "隼計画", "", "事例", ["隼"]),
        ("ひまわりの価格", "新製品ひまわりを発売", "価格", "の価格", ["ひまわり"]),
        ("はやぶさ 価格", "ハヤブサ", "価格", "価格", ["はやぶさ"]),
        ("Zephyrの価格", "社内でZephyrを使う", "価格", "の価格", ["Zephyr"]),
    ],
)
def test_what_only_local_files_hold_is_removed(query, local, public, left, removed):
    assert scrubbed(query, local, public) == (left, removed)


@pytest.mark.parametrize(
    ("query", "local", "public"),
    [
        ("how to do it without them", "how to do it without them", ""),
        ("caching queries indexes running", "caching queries indexes running", "cache query index run"),
        ("APIs uses classes", "APIs uses classes", "API use class"),
        ("PostgreSQL", "PostgreSQL", "postgresql"),
        ("connection pool size", "class ConnectionPool: pool_size", "What connection pool size?"),
        ("connection-pools", "connection_pool", "a connection pool"),
        ("cost comparison", "# Cost Comparison\n", "a comparison of cost"),
        ("1,200 users", "1,200 users", "1200 user"),
        ("never seen ａｎｙｗｈｅｒｅ", "zephyr", ""),
        ("導入費用について", "導入費用について", "導入の費用"),
        ("サーバー コンテナ", "サーバーのコンテンツ", "サーバ"),
        ("選ばれる理由", "選ばれる理由", "選ぶ理由"),
        ("価格", "合格", ""),
    ],
)
def test_other_queries_are_left_exactly_as_they_are(query, local, public):
    assert scrubbed(query, local, public) == (query, [])


WORDS = [
    "Blue",
    "falcon",
    "DB",
    "the",
    "12",
    "4,200",
    "0.50",
    "朱雀",
    "計画",
    "の",
    "ハヤブサ",
    "ひまわり",
    "ー",
    "Ａ",
    "é",
    "s",
]
texts = st.lists(st.sampled_from([*WORDS, *'   _-."・']), max_size=12).map("".join) | st.text(max_size=30)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, texts, texts)
def test_scrubbing_is_final_and_never_touches_the_users_own_words(query, local, public):
    left, _ = scrubbed(query, local, public)
    assert scrubbed(left, local, public) == (left, [])
    assert scrubbed(query, local, query) == (query, [])
    assert set(json.loads(json.dumps(sorted(terms(local))))) == terms(local)
