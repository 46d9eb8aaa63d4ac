import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.domain.claims import MAX_QUOTATIONS, Known

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def marked(evidence, prose):
    return [flag["text"] for flag in Known([evidence]).flags(prose)]


@pytest.mark.parametrize(
    ("evidence", "prose"),
    [
        ("1,200 users", "1.2k users"),
        ("1.2k users", "1200 users"),
        ("1 234 567 users", "1,234,567 users"),
        ("1.234,56 €", "€1,234.56"),
        ("1,20,000 rupees", "120,000 rupees"),
        ("$3,412,000,000", "$3.4bn, or 3.41 billion"),
        ("売上は120,000,000円", "1億2,000万円、つまり1.2億円、一億二千万円"),
        ("売上は３，５００万円", "35 million yen"),
        ("12345円", "1万2345円"),
        ("（単位：千円）\n売上 | 123,456", "1億2,346万円（123,456千円）"),
        ("sum of 金額(百万円) = 4321", "約43億円"),
        ("Revenue (in thousands)\n5,120", "$5.1 million"),
        ("売上 1,200,000円", "| 売上（千円） | 1,200 |"),
        ("令和6年度", "2024年度"),
        ("2019-05-01", "令和元年5月1日"),
        ("平成三十年", "in 2018"),
        ("45 percent", "４５％"),
        ("a rate of 0.453", "45%"),
        ("share (%)\n| 45.2 |", "45.2%"),
        ("30%", "3割"),
        ("up 25 basis points", "up 0.25%"),
        ("half of them", "50% of them"),
        ("forty-two teams", "42 teams"),
        ("2,500,000 rows", "two million five hundred thousand rows"),
        ("1,234 rows", "1,200 rows, about 1,230, over 1,000"),
        ("47 teams", "nearly 50 teams"),
        ("39.6%", "40%"),
        ("between 10% and 20%", "10–20%"),
        ("3〜5万円", "30,000円から50,000円"),
        ("the 2019–20 season", "in 2020"),
        ("founded in 1994", "in the 1990s"),
        ("2024-03-15T10:00:00Z", "on March 15, 2024, 15th of March, 2024年3月15日"),
        ("15/03/2024", "Mar. 15"),
        ("Python 3.11.4", "3.11, v3.11.4"),
        ("tokyo,120,450,2023", "120 and 450"),
        ("1.5e6 requests", "1.5M requests"),
        ("a 500m walk", "500 metres"),
        ("p = .05", "p = 0.05"),
        ("", "See [E31] and [E12, E44], C12, P14, B27 and criterion 12."),
        ("", "11. first\n12) second\n## 3.2 Costs"),
        ("", "There are three options, 4 risks and 10 steps, per million tokens."),
        ("", "Set `timeout = 450` and\n```\nretries = 99\n```"),
        ("", "COVID-19, H100 and x86_64 run 24/7."),
        ("", "万一の場合も十分で、千葉の百貨店は一部だ。"),
    ],
)
def test_a_figure_may_be_written_another_way(evidence, prose):
    assert marked(evidence, prose) == []


@pytest.mark.parametrize(
    ("evidence", "prose", "text"),
    [
        ("1,200 users", "1,300 users", "1,300"),
        ("1,200 users", "200 users", "200"),
        ("1,200 users", "1.2M users", "1.2M"),
        ("1.4 million", "1 million", "1 million"),
        ("47 teams", "50 teams", "50"),
        ("47 teams", "over 50 teams", "50"),
        ("45 teams", "45% of teams", "45%"),
        ("2,023 users", "in 2021", "2021"),
        ("in 2023", "about 2,000 users", "2,000"),
        ("（単位：千円）\n1,200", "1,200万円", "1,200万"),
        ("令和6年", "令和５年", "令和５"),
        ("2024-03-15", "on March 16, 2024", "March 16"),
        ("3.11.4", "version 3.11.5", "3.11.5"),
        ("", "It costs $5.", "$5"),
        ("", "It is 3x faster.", "3"),
        ("", "Forty-two teams", "Forty-two"),
        ("", "三千万円かかる", "三千万"),
    ],
)
def test_a_figure_with_no_source_is_marked_as_it_stands(evidence, prose, text):
    assert marked(evidence, prose) == [text]


SOURCE = (
    "It’s impossible to run the  **old** and new\nschemas side by side. Plan a short outage. "
    "移行中は書き込みを停止する必要があります。"
)


@pytest.mark.parametrize(
    "prose",
    [
        '"It\'s impossible to run the old and new schemas"',
        "“impossible to run … side by side. [P]lan a short outage,”",
        'a "big bang" rewrite and the teams\' and users\' own so-called "golden path"',
        "資料は「書き込みを停止する必要があります」と述べる。",
        'the film "The Rise and Fall of Legacy Systems"',
        "「段階的な移行」が鍵だ。",
        "「移行の費用が高すぎて三年以内には回収できない」という反論がある。",
        'a 5" disk is smaller than any of the 8" disks',
    ],
)
def test_true_quotations_and_mere_terms_pass(prose):
    assert marked(SOURCE, prose) == []


@pytest.mark.parametrize(
    "prose",
    [
        '"possible to run the old and new schemas"',
        "“side by side … impossible to run”",
        'The guide says "no outage needed".',
        "It is 'safe to run both of the schemas' here.",
        "> Both schemas can run side by side.",
        "資料は「書き込みは継続できます」と述べる。",
    ],
)
def test_an_invented_quotation_is_marked(prose):
    assert [flag["kind"] for flag in Known([SOURCE]).flags(prose)] == ["quotation"]


def test_a_quotation_cannot_be_stitched_from_two_sources():
    assert Known(["the plan is safe", "under any load"]).flags('"the plan is safe … under any load"')


def test_quotations_past_the_limit_are_marked_and_not_trusted():
    assert marked("a b c d e", '"a b c d e" ' * (MAX_QUOTATIONS + 1)) == ["a b c d e"]


def test_urls():
    evidence = (
        "https://www.example.com/docs/2024?x=1 [a](https://ja.example.org/wiki/%E6%97%A5%E6%9C%AC) example.net/a_(b)"
    )
    fine = "(http://example.com/docs/2024/#top), https://example.com. https://ja.example.org/wiki/日本を参照 "
    assert marked(evidence, fine + "[b](https://example.net/a_(b))") == []
    assert marked(evidence, "See https://example.com/docs/99, https://example.co/aを参照") == [
        "https://example.com/docs/99",
        "https://example.co/a",
    ]


INPUTS = "1,200 and 350 and 15% and 45% and 500 GB and 80 and 2.5万円 and 1.2M in 2024 and 2025"


@pytest.mark.parametrize(
    "prose",
    [
        "1,200 × 12 = 14,400",
        "`1,200 × 12 = 14,400`",
        "$1,200/month [E1] x 12 months = **$14,400** a year",
        "1,200 (seats) * $80 per seat = $96k",
        "(1,200 + 350) × 12 = 1,550 × 12 = 18,600",
        "1,200 + 350 = 1,550 × 2 = 3,100",
        "It comes to 14,400 (= 1,200 × 12).",
        "It comes to 14,400 (1,200 × 12 = 14,400).",
        "14,400 = 1,200 × 12",
        "350 / 1,200 ≈ 29%",
        "350 ÷ 1,200 × 100 = 29.2%",
        "(1,200 − 350) / 1,200 = 70.8%",
        "1,200 × (1 + 15%) = 1,380",
        "1,200 + 15% = 1,380",
        "15% of 1,200 = 180",
        "45% - 15% = 30 points",
        "350 − 1,200 = −850",
        "350 - 1,200 = 850 fewer",
        "1,200 × (1 + 15%)^3 ≈ 1,800",
        "500 GB × 4 = 2 TB",
        "1.2M × 12 = 14.4M",
        "80–350 × 2 = 160–700",
        "月額２．５万円×１２か月＝３０万円",
        "1,200円/月 × 12か月 × 80人 = 約115万円",
        "1,200円の15% = 180円",
        "- 1,200 × 12 = 14,400\n- 350 × 12 = 4,200\n- 14,400 - 4,200 = 10,200",
        "350 ÷ 1,200 = 0.292 = 29.2%",
        "1,200 in 2024 + 350 (2025) = 1,550",
        "2024年度1,200件 − 2025年度350件 = 850件",
        "1,200 seats at $80 × 12 = $1,152,000",
        "3 sites at 1,200 × 12 = 14,400 each",
        "1,200 × 1.15 = 1,380",
        "350 ÷ 80 ≈ 5 servers (rounded up)",
        "350 ÷ 1,200 = 71% less",
        "1,200 \\times 12 = 14,400",
        "1,200 + 350 = 1,550（千円）で、155万円",
        "10^−15% ≈ 0.7",
        "N × 3 + 350 = 1,200",
        "80-350 = 15% of the range",
    ],
)
def test_right_arithmetic_passes(prose):
    assert marked(INPUTS, prose) == []


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("1,200 × 12 = 14,000", "14,400"),
        ("$1,200/month × 12 months = $15,400", "14,400"),
        ("(1,200 + 350) × 12 = 5,400", "18,600"),
        ("350 / 1,200 ≈ 35%", "29.17%"),
        ("1,200 × 15% = 18,000", "180"),
        ("1.2M × 12 = 14.4k", "14,400,000"),
        ("350 − 1,200 = 850", "-850"),
        ("1200-350=800", "850"),
        ("2.5万円×12＝36万", "300,000"),
    ],
)
def test_wrong_arithmetic_is_marked_with_the_right_value(prose, expected):
    assert Known([INPUTS]).flags(f"So: {prose}.") == [{"kind": "arithmetic", "text": prose, "expected": expected}]


def test_only_a_right_result_of_traced_inputs_becomes_known():
    known = Known([INPUTS])
    assert known.flags("about 14k a year")
    known.learn("1,200 × 12 = 14,400; 777 × 12 = 9,324; 350 × 12 = 4,300")
    assert [flag["text"] for flag in known.flags("about 14k, 9,324 and 4,300")] == ["9,324", "4,300"]


def test_an_invented_input_is_marked_though_the_sum_is_right():
    assert marked(INPUTS, "$777 × 12 = $9,324") == ["$777"]


@seeded
@given(st.integers(11, 10**9), st.integers(11, 10**4), st.sampled_from("+−×"), st.integers(1, 9))
def test_any_sum_is_recomputed(a, b, sign, error):
    right = {"+": a + b, "−": a - b, "×": a * b}[sign]
    assert marked(f"{a} and {b}", f"{a:,} {sign} {b:,} = {right:,}") == []
    if abs(right) < 10**11:
        (flag,) = Known([f"{a} and {b}"]).flags(f"{a:,} {sign} {b:,} = {right + error:,}")
        assert flag["expected"] == f"{right:,}"


PIECES = [
    *"0123456789０９٣²,. \n=≈×÷/+-−^()%$kMe万億千割分〇三円年月日\"“”「」'`İ…",
    "令和",
    "May ",
    "one ",
    "http://",
    "999",
]
noise = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@seeded
@given(noise, noise)
def test_any_text_can_be_checked_and_flags_are_copied_from_it(evidence, prose):
    assert all(flag["text"] and flag["text"] in prose for flag in Known([evidence]).flags(prose))


def test_working_in_thousands_of_yen_is_followed_from_step_to_step():
    known = Known(["（単位：千円）対象額 268,720", "年会費は1,200万円で、4%を割り戻す。"])
    working = "268,720 × 4% = 10,748.8千円、268,720 × 0.04 = 10,748.8千円。12,000 − 10,748.8 = 1,251.2千円、約125万円。"

    assert known.flags(working) == []
    assert [flag["expected"] for flag in known.flags("268,720 × 4% = 11,748.8千円")] == ["10,748.8"]
