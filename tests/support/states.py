"""A finished run's state, in English or Japanese, about a made-up company's job queue."""

# ruff: noqa: E501 - sample prose is easier to read unbroken

from deepthink.domain.citations import make_claim
from deepthink.domain.notices import notice
from deepthink.domain.result import Places

PLACES = Places("/project/.ai-pir-runs/20260301-090000-queue", "/project/docs/deepthink/queue.md", None)
OUTAGE = {"kind": "provider", "cause": notice("web.unreachable", host="models.example")}
CODE = "def claim(db):\n    rows = db.execute(\n        'SELECT id FROM jobs FOR UPDATE SKIP LOCKED'\n    )\n    return rows[0]"
_IDS = [f"E{number}" for number in range(1, 6)]

_CRITERIA = [
    ("Compares PostgreSQL, Redis and a managed queue at our peak load", "ピーク負荷で PostgreSQL、Redis、マネージドキューを比較している"),
    ("Says what happens to a job when a worker dies", "ワーカー停止時にジョブがどうなるかを示している"),
    ("Answers the objection that `VACUUM` will not keep up", "`VACUUM` が追いつかないという反論に答えている"),
    ("Quantifies the cost of moving", "移行にかかる費用を数値で示している"),
]  # fmt: skip
_PARAGRAPHS = [
    ("conclusion", "", "",
     "Keep the queue in PostgreSQL for now. It carries **four times** today's peak [E1][E2], and moving would give up enqueuing in the same transaction as the order [E3].",
     "当面はジョブキューを PostgreSQL に残すべきです。現在のピークの**4 倍**まで処理でき [E1][E2]、移行すると注文と同じトランザクションでジョブを登録できなくなります [E3]。"),
    ("confidence", "", "",
     "The load test is our own, but it ran for only an hour [E2].",
     "負荷試験は自社で実施したものですが、1 時間しか続けていません [E2]。"),
    ("main_argument", "", "",
     "Lost jobs cost us more than slow ones, and only the present design rules them out without an outbox [E3].",
     "ジョブの消失は遅延よりも損失が大きく、アウトボックスなしで消失を防げるのは現在の構成だけです [E3]。"),
    ("largest_uncertainty", "", "",
     "Nobody has measured table bloat under a long transaction.",
     "長いトランザクションがあるときのテーブルの肥大化は、まだ測定されていません。"),
    ("argument", "There is room to grow", "処理能力には余裕がある",
     "All three options clear the peak of 300 jobs a second [E1].\n\n| Option | Jobs a second | Atomic with the order |\n|---|--:|---|\n| PostgreSQL | 1,200 [E2] | yes |\n| Redis | 9,000 [E4] | no |",
     "どの選択肢も、ピークの毎秒 300 件を上回ります [E1]。\n\n| 選択肢 | 毎秒の件数 | 注文と同時に確定 |\n|---|--:|---|\n| PostgreSQL | 1,200 [E2] | できる |\n| Redis | 9,000 [E4] | できない |"),
    ("argument", "A dead worker loses nothing", "ワーカーが停止してもジョブは失われない",
     "A worker holds `rows[0]` under a row lock [E3]:\n\n```sql\nSELECT id FROM jobs FOR UPDATE SKIP LOCKED\n```\n\n- When it dies, the lock is released.\n- Another worker takes the job within 45 seconds.",
     "ワーカーは `rows[0]` を行ロックで保持します [E3]。\n\n```sql\nSELECT id FROM jobs FOR UPDATE SKIP LOCKED\n```\n\n- 停止するとロックが解放されます。\n- 別のワーカーが**「45 秒以内」**に引き継ぎます。"),
    ("lenses", "Where the lenses met", "レンズ間の一致点",
     "Mechanism and second-order effects favour staying. Refutation's case for Redis rests on growth that the plan does not show [E5].",
     "機序と二次波及の観点は、どちらも現状維持を支持します。Redis を推す反証は、計画にない成長を前提としていました [E5]。"),
    ("conflict", "How fast Redis really is", "Redis の実際の処理速度",
     "The vendor's figure [E4] was taken with persistence off, and others report half of it [E99].",
     "ベンダーの数値 [E4] は永続化を無効にして測ったもので、その半分だったという報告もあります [E99]。"),
    ("premise", "Growth stays on plan", "成長は計画どおりである",
     "Orders grow by no more than 40% a year [E5].", "注文数の伸びは年 40% 以内とします [E5]。"),
    ("reversal", "A sustained peak above 800", "ピークが毎秒 800 件を超え続ける",
     "Move once the weekly peak passes 800 jobs a second.", "週間のピークが毎秒 800 件を超えたら移行します。"),
]  # fmt: skip


def passage(source, text, **fields):
    return {
        "source": source, "title": "", "kind": "web" if "://" in source else "local", "text": text,
        "location": {"unit": "lines", "first": 12, "last": 16, "name": ""}, "digest": "0" * 64, "file_hash": None,
        "published": None, "retrieved": None, "snippet_only": False, "computed": False, **fields,
    }  # fmt: skip


def said(text, **fields):
    return {**make_claim(text, [], _IDS), **fields}


def finished_state(language="en", grades=("mpuu", "mmmp", "mmmm")):
    """`grades` has a word a round, and in it a letter a criterion: m(et), p(artial) or u(nmet)."""

    def pick(english, japanese):
        return japanese if language == "ja" else english

    rounds = range(1, len(grades) + 1)
    lenses = [{"key": key, "focus": ""} for key in ("mechanism", "refutation", "second_order")]
    fact = pick("The load test reached 1,200 jobs a second [E2].", "負荷試験では毎秒 1,200 件を処理しました [E2]。")
    gap = pick("Bloat has not been measured.", "肥大化は測定されていません。")
    return {
        "run": {
            "format": 1, "uid": "u", "id": "20260301-090000-queue", "language": language, "today": "2026-03-01",
            "question": pick("Should we move our job queue from PostgreSQL to Redis?", "ジョブキューを PostgreSQL から Redis に移すべきか？"),
            "attempt": 0, "attachments": [], "earlier": None, "own_models": {}, "retrievers": [],
        },
        "settings": {"solo": False, "no_local": False, "no_web": False},
        "mode": "panel",
        "background": pick("Orders are growing, and a move would take a quarter.", "注文が増えており、移行には四半期かかります。"),
        "rubric": {
            "goal": pick("Decide where the queue lives for two years.", "今後 2 年間のキューの置き場所を決める。"),
            "in_scope": [pick("Order jobs", "注文に関するジョブ")],
            "out_of_scope": [pick("Analytics", "分析基盤")],
            "premises": [pick("No job may be lost", "ジョブの消失は許されない")],
            "criteria": [
                {"id": f"C{n}", "text": pick(*texts), "check": pick("A paragraph states it, with a source", "出典つきで述べた段落がある")}
                for n, texts in enumerate(_CRITERIA, 1)
            ],
        },
        "lenses": lenses,
        "local_files": 214,
        "skipped": [],
        "explorations": [_exploration(number, fact, gap, pick) for number in (1, 2)],
        "passages": _passages(),
        "brief": [{
            "explorations": [1, 2],
            "facts": [said(fact, id="B1", flags=[])],
            "uncertain": [said(pick("Redis is said to reach 9,000 [E4].", "Redis は毎秒 9,000 件とされます [E4]。"), id="B2", flags=[])],
            "conflicts": [],
            "gaps": [said(gap, id="B3", flags=[])],
            "excerpts": list(_IDS), "closes": [], "supersedes": [],
        }],
        "decisions": [{"action": "approve", "text": "", "edited": False, "automatic": True}],
        "approved": True, "revision": None, "reply": None, "refusal": None,
        "deliberations": [_deliberation(r, n, lens, fact, gap) for r in rounds for n, lens in enumerate(lenses, 1)],
        "positions": [_position(round, pick) for round in rounds],
        "judgements": [_judgement(round, letters, pick) for round, letters in enumerate(grades, 1)],
        "calls": _calls(rounds),
        "notices": [],
        "stop": None,
    }  # fmt: skip


def paused_state(language="en"):
    return {**finished_state(language, grades=()), "approved": False, "decisions": []}


def _passages():
    page = {"unit": "paragraphs", "first": 3, "last": 3, "name": ""}
    found = [
        passage("docs/load.md", "The busiest second of the year brought 300 jobs.", title="Load test"),
        passage("docs/load.md", "Eight workers held 1,200 jobs a second for an hour.", title="Load test"),
        passage("app/queue.py", CODE, location={"unit": "lines", "first": 40, "last": 44, "name": "claim"}),
        passage(
            "https://vendor.example/benchmarks?queue=redis", "With persistence off we saw 9,000 jobs a second.",
            title="Queue benchmarks", location=page, published="2025-06-02", retrieved="2026-03-01T09:00:41+00:00",
            snippet_only=True,
        ),
        passage("plan.xlsx", "year,orders\n2026,1000000\n2027,1400000", computed=True,
                location={"unit": "rows", "first": 2, "last": 25, "name": "Plan"}),
    ]  # fmt: skip
    return dict(zip(_IDS, found, strict=True))


def _exploration(number, fact, gap, pick):
    return {
        "number": number, "round": 0, "question": pick("How much load can it take?", "どこまでの負荷に耐えられるか"),
        "queries": ["queue load"], "status": "done", "findings": [said(fact, certainty="primary")], "gaps": [gap],
        "passages": _passages(), "tried": [{"kind": "web", "text": "queue load", "passages": 5}],
        "sources": ["docs/load.md", "app/worker.py"], "problems": [], "withheld_terms": [], "local_terms": [],
        "trail": None, "failure": None,
    }  # fmt: skip


def _deliberation(round, number, lens, fact, gap):
    thought = {
        "premises": [fact], "reasoning": [said(fact)], "objection": gap, "consequences": [gap],
        "contributions": {"C1": fact}, "conclusion": fact, "confidence": "medium", "missing_facts": [gap],
    }  # fmt: skip
    return {
        "round": round, "number": number, "lenses": [lens], "mode": "panel", "status": "done", "thought": thought,
        "failure": None,
    }  # fmt: skip


def _position(round, pick):
    paragraphs = [
        said(pick(*texts), id=f"P{number}", section=section, title=pick(title, japanese_title), flags=[])
        for number, (section, title, japanese_title, *texts) in enumerate(_PARAGRAPHS, 1)
    ]
    paragraphs[5]["flags"] = [{"kind": "figure", "text": "45", "expected": None}]
    return {"round": round, "model": "gpt-5.5", "confidence": "medium", "paragraphs": paragraphs}


def _judgement(round, letters, pick):
    names = {"m": "met", "p": "partial", "u": "unmet"}
    reasons = {
        "m": pick(
            "It is stated, and the cited passage bears it out.", "明記されており、引用した抜粋も裏付けています。"
        ),
        "p": pick("It is touched on, with no figure.", "言及はありますが、数値がありません。"),
        "u": pick("No paragraph deals with it.", "該当する段落がありません。"),
    }
    short = [f"C{n}" for n, letter in enumerate(letters, 1) if letter != "m"]
    step = pick("Work it out from the load test.", "負荷試験の結果から見積もってください。")
    problem = pick("The takeover time has no source.", "引き継ぎにかかる時間に出典がありません。")
    return {
        "round": round, "model": "gpt-5.5", "verdict": "FAIL" if short else "PASS",
        "grades": [
            {"criterion": f"C{n}", "reason": reasons[letter], "grade": names[letter],
             "paragraphs": [] if letter == "u" else ["P1", f"P{n + 4}"]}
            for n, letter in enumerate(letters, 1)
        ],
        "defects": [{"kind": "overclaiming", "severity": "low", "criterion": "C2", "paragraphs": ["P6"], "problem": problem}],
        "gaps": [{"criterion": id, "need": "needs-thinking", "next_step": step, "queries": []} for id in short],
    }  # fmt: skip


def _calls(rounds):
    steps = [("frame", 0, 1, 14), ("explore", 0, 2, 48), ("aggregate", 0, 1, 31)]
    for round in rounds:
        steps += [("deliberate", round, 3, 75), ("synthesize", round, 1, 52), ("gate", round, 1, 40)]
    return [
        {
            "id": f"{role}-{round}-{n}", "role": role, "round": round, "model": "gpt-5.5", "ok": True,
            "input_tokens": 9000, "cached_tokens": 4000, "output_tokens": 2000, "reasoning_tokens": 800,
            "cost_usd": 0.1, "started": 100.0 * index, "seconds": float(seconds),
        }
        for index, (role, round, count, seconds) in enumerate(steps)
        for n in range(count)
    ]  # fmt: skip
