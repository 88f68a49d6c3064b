"""What enters a pack besides bindings and plain matches, and what is kept out."""

import pytest

from hub.recall.models import Pack
from hub.recall.planning import classify
from tests.cast import ids, run_jobs, texts

PORT = "Staging's database listens on port 6543."
QUESTION = "Which port does the staging database use?"


def left_out(pack):
    return sorted(one["reason"] for one in Pack.objects.get(pk=pack["pack"]).left_out)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Fix the KeyError in the deploy script", "bug_fix"),
        ("Review this fix for the retry loop", "review"),
        ("What are the trade-offs of a queue here?", "design"),
        ("Ship 2.4 to production", "delivery"),
        ("Who is the prefix's owner?", "other"),
        ("结算任务报错了，帮我排查", "bug_fix"),
        ("このPRをレビューして", "review"),
    ],
)
def test_a_task_is_classified_by_its_words(text, kind):
    assert classify(text) == kind


def test_the_task_and_the_role_share_a_tight_budget(agent, owner):
    subjects = ["timeouts", "signatures", "ordering", "duplicates", "payloads"]
    for type in ("diagnosis", "decision", "constraint"):
        for subject in subjects:
            agent.remember(f"Payment webhook {subject}: see {type} notes.", type=type)

    def commonest(**fields):
        pack = agent.recall("payment webhook", budget_tokens=400, **fields)
        assert "budget" in left_out(pack)
        types = [text.split()[-2] for text in texts(pack["items"])]
        return pack["task_kind"], max(types, key=types.count)

    assert commonest(task_kind="bug_fix") == ("bug_fix", "diagnosis")
    assert commonest(task="Design the new checkout") == ("design", "decision")
    owner.patch("/agents/Builder", {"prompt": "You review pull requests."})
    assert commonest() == ("other", "constraint")


@pytest.mark.parametrize(
    ("wanted", "sibling"),
    [
        ("ERR_SETTLE_TIMEOUT", "ERR_SETTLE_REFUSED"),
        ("PAY-1234", "PAY-1243"),
        ("ORDERPAID", "ORDERCLOSED"),
        ("#4821", "#4812"),
        ("E0382", "E0383"),
        ("getUserProfile", "getUserProfiles"),
        ("settle_batch", "settle_batches"),
        ("src/ledger/posting.py", "src/ledger/postings.py"),
    ],
)
def test_an_identifier_matches_exactly(agent, wanted, sibling):
    agent.remember(f"{sibling} needs a manual restart.")
    run_jobs()
    assert agent.recall(f"What about {wanted}?")["items"] == []
    right = agent.remember(f"Finance closes its books at midnight, so look at {wanted} by day.")
    run_jobs()
    for query in (
        wanted,
        f"What about `{wanted.lower() if '_' in wanted else wanted}`?",
        f"看看{wanted}",
    ):
        assert ids(agent.recall(query)["items"]) == [right["id"]]
        assert ids(agent.search(query))[0] == right["id"]


def test_a_file_is_found_by_its_name_and_a_code_in_a_long_prompt(agent):
    file = agent.remember("Only Ada may touch services/ledger/posting_rules.py.")
    code = agent.remember("ERR_SETTLE_TIMEOUT clears by itself at 02:00.")
    run_jobs()
    assert ids(agent.recall("Tidy up posting_rules.py")["items"]) == [file["id"]]
    chatter = " ".join(f"Customer{chr(97 + n % 26)}{chr(97 + n // 26)} wrote." for n in range(400))
    assert ids(agent.recall(f"{chatter} Then ERR_SETTLE_TIMEOUT. {chatter}")["items"]) == [
        code["id"]
    ]


def test_another_issue_on_the_same_subject_still_comes(agent):
    written = agent.remember("PAY-1100: refund retries must carry an idempotency key.")
    run_jobs()
    assert ids(agent.recall("PAY-1234: refund retries charge twice")["items"]) == [written["id"]]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("デプロイは何曜日にしますか", "金曜日にはデプロイしない。"),
        ("Redis 的缓存过期时间是多少？", "Redis缓存的过期时间统一设为300秒。"),
        (
            "我正在重构订单模块，里面涉及到不少历史代码，想先确认一下：部分退款的时候，退款金额是不是"
            "不得超过原始扣款金额？另外页面样式之后再说，今天先把后端逻辑写完。",
            "退款金额不得超过原始扣款金额。",
        ),
    ],
    ids=["japanese", "mixed", "long"],
)
def test_other_scripts_need_no_setting(agent, query, wanted):
    for text in (wanted, "テストは毎晩実行する。", "日志保留三十天。", PORT):
        agent.remember(text)
    run_jobs()
    assert texts(agent.recall(query)["items"]) == [wanted]


@pytest.mark.parametrize(
    ("one", "other", "collapsed"),
    [
        (PORT, "The staging database uses port 6543", True),
        ("We deploy the shop on Tuesdays.", "On Tuesdays, we always deploy the shop.", True),
        ("The ledger calls the gateway.", "The gateway calls the ledger.", False),
        ("The billing worker retries 3 times.", "The mailer worker retries 3 times.", False),
        (
            "Run the schema migration before a deploy.",
            "Run the schema migration after a deploy.",
            False,
        ),
        (
            "Database backups are encrypted every night.",
            "Staging database backups are encrypted every night.",
            False,
        ),
    ],
)
def test_near_duplicates_collapse(agent, owner, one, other, collapsed):
    for text in (one, other):
        if (written := agent.remember(text))["proposal"]:
            owner.approve(written)
    run_jobs()
    pack = agent.recall(one)
    assert len(pack["items"]) == 2 - collapsed
    assert left_out(pack) == ["duplicate"] * collapsed


def test_of_two_that_say_the_same_the_reviewed_one_is_served(agent, admin):
    agent.remember(PORT)
    shared = admin.remember("The staging database listens on port 6543 now.", share=True)
    assert ids(agent.recall(PORT)["items"]) == [shared["id"]]


def test_a_private_copy_of_what_the_team_superseded_stays_out(agent, admin):
    agent.remember(PORT)
    old = admin.remember(PORT, share=True)
    new = admin.remember("Staging's database listens on port 7000.", supersedes=[old["id"]])
    pack = agent.recall(QUESTION)
    assert (ids(pack["items"]), left_out(pack)) == ([new["id"]], ["superseded"])


def test_an_atom_brings_its_reason_if_that_may_be_served(agent, admin, owner):
    shown = admin.remember("Nobody is on call at weekends.", share=True)
    hidden = admin.remember("Ada is leaving in March.")
    scoped = admin.remember("The canary is slow.", share=True, scope={"environment": "lab"})
    because = ids([shown, hidden, scoped])
    rule = admin.remember("Never deploy on Fridays.", share=True, because_of=because[::2])
    private = admin.remember("Deploy alone on Fridays.", because_of=because)
    run_jobs()
    pack = agent.recall("May I deploy on Friday?")
    assert ids(pack["items"]) == ids([rule, shown])
    assert pack["items"][0]["because_of"] == [shown["id"]]
    assert pack["items"][1]["why"] == f"The reason for {rule['id']}"
    assert f"because of {shown['id']}" in pack["context"]
    assert not any(one in str(pack) for one in ids([hidden, scoped, private]))
    admin.delete(f"/memories/{shown['id']}")
    assert shown["id"] not in str(agent.recall("May I deploy on Friday?"))


def test_as_of_names_nothing_from_later(agent, owner):
    later = agent.remember("The proxy took the old port.", valid_from="2024-06-01")
    early = agent.remember(PORT, valid_from="2024-01-01", because_of=[later["id"]])
    rival = agent.remember("Staging's database listens on port 7000.", valid_from="2024-06-01")
    owner.approve(rival)
    now = agent.recall(QUESTION)
    assert f"conflicts with {rival['id']}" in now["context"]
    then = agent.recall(QUESTION, as_of="2024-03-01")
    assert ids(then["items"]) == [early["id"]]
    assert not any(one in str(then) for one in ids([later, rival]))


def test_a_session_gets_an_item_once_unless_it_changes_or_asks(agent, owner, other_agent):
    written = agent.remember(PORT)
    owner.put(f"/agents/Builder/bindings/{owner.add_skill('release')}")

    def count(caller=agent, session="s", **fields):
        return len(caller.recall(QUESTION, session=session, **fields)["items"])

    assert count(owner) == 1  # the same name, but another key's session
    assert [count(), count(), count(session="t"), count(session="")] == [2, 0, 2, 2]
    again = agent.recall(QUESTION, session="s")
    assert (again["context"], again["notices"]) == ("", [])
    assert left_out(again) == ["already_sent"] * 2
    agent.patch(f"/memories/{written['id']}", {"text": f"{PORT} Connect with TLS."})
    assert [count(), count()] == [1, 0]
    owner.post(f"/memories/{written['id']}/trust", {"tier": "strong"})
    assert [count(), count()] == [1, 0]
    assert [count(resend=True), count()] == [2, 0]
    # After a compaction it has lost all, not only what the next query happens to match.
    agent.recall("Write a haiku", session="s", resend=True)
    assert [count(), count()] == [1, 0]


def test_what_came_cut_comes_again_only_in_full(agent):
    agent.remember(f"{PORT} " + "And so on. " * 100)
    forms = [
        [
            item["form"]
            for item in agent.recall(QUESTION, session="s", budget_tokens=budget)["items"]
        ]
        for budget in (200, 220, 2000, 200)
    ]
    assert forms == [["cut"], [], ["full"], []]


def test_of_a_bound_asset_a_session_gets_only_what_is_new(agent, owner):
    asset = agent.remember("Lint before you push.")["asset"]
    owner.put(f"/agents/Builder/bindings/{asset}")
    agent.recall("Hello", session="s")
    new = agent.remember("Squash before you merge.")
    assert ids(agent.recall("Hello", session="s")["items"]) == [new["id"]]


def test_a_shortened_binding_says_so_in_the_context(agent, owner):
    owner.put(f"/agents/Builder/bindings/{owner.add_skill('long', body='Do a step. ' * 2000)}")
    assert "; shortened)" in agent.recall("Hello")["context"]


def test_a_page_comes_as_a_name_and_a_call(agent, owner):
    page = "# Rotating keys\n\nHow to rotate the signing keys.\n\n## Steps\n\nAsk for the ceremony."
    owner.upload({"run books/keys & certs.md": page}, kind="wiki")
    run_jobs()
    pack = agent.recall("How do I rotate signing keys?")
    [item] = pack["items"]
    assert (item["title"], item["form"]) == ("Rotating keys", "summary")
    assert "ceremony" not in pack["context"]
    opened = agent.client.get(item["open"].removeprefix("GET ")).json()
    assert opened["text"].strip() == page


def test_one_shared_word_lets_nothing_in_however_rare_it_is(agent):
    agent.remember("The analytics budget pays for the Falcon cluster.")
    agent.say(*(f"Filler number {number}." for number in range(300)))
    run_jobs()
    assert agent.recall("Paint a falcon diving over autumn hills at dawn")["items"] == []


def test_each_topic_of_a_prompt_is_answered(agent):
    wanted = [
        "ERR_SETTLE_TIMEOUT clears by itself at 02:00.",
        "Never deploy on Fridays.",
        "Migrations must be backwards compatible for one release.",
        "Write tests with pytest, not unittest.",
    ]
    for text in [*wanted, PORT, "Logos are SVG files."]:
        agent.remember(text)
    run_jobs()
    prompt = (
        "Morning! I went through the backlog with the product folks. ERR_SETTLE_TIMEOUT is back, "
        "so look into that first. Then add the tip column, write the migration, and write tests. "
        "When it's all done deploy it, it's Friday and I want to leave."
    )
    assert sorted(texts(agent.recall(prompt)["items"])) == sorted(wanted)


def test_courtesies_recall_nothing(agent):
    for text in (
        "Yes, continue with the rollout when the canary is OK.",
        "这个脚本中断后可以继续使用。",
        "本番には必ず承認を得てからデプロイしてください。",
    ):
        agent.remember(text)
    run_jobs()
    for prompt in ("yes, continue", "好的，继续", "怎么使用这个", "明日の天気を教えてください"):
        assert agent.recall(prompt)["items"] == [], prompt


def test_a_wrong_number_brings_the_right_one(agent):
    agent.remember(PORT)
    run_jobs()
    assert texts(agent.recall("Is the database on 5432?")["items"]) == [PORT]


def test_only_an_approved_supersession_keeps_a_team_memory_out(agent, admin):
    rule, newer = "Never deploy the shop on Fridays.", "Deploy the shop with the canary."
    kept = admin.remember(rule, share=True)
    admin.remember(newer, share=True)
    assert agent.remember(newer, supersedes=[kept["id"]])["state"] == "pending"
    copy = agent.remember(rule)
    agent.remember("Deploy the shop whenever.", supersedes=[copy["id"]])
    assert kept["id"] in ids(agent.recall("deploy the shop")["items"])


def test_a_correction_is_not_dated_back(agent):
    written = agent.remember("The dashboard is hosted on Heroku", occurred_at="2025-02-10")

    def then(text):
        agent.patch(f"/memories/{written['id']}", {"text": text})
        return texts(agent.recall("Where is the dashboard hosted?", as_of="2025-06-01")["items"])

    assert then("The dashboard is hosted on Heroku.") == ["The dashboard is hosted on Heroku."]
    assert then("The dashboard is hosted on Fly.") == []


def test_a_task_opens_what_it_was_served_and_hears_of_newer_versions(agent, admin):
    written = admin.remember(PORT, share=True)
    assert agent.recall(QUESTION, task="Move")["notices"] == []
    admin.patch(f"/memories/{written['id']}", {"text": PORT.replace("6543", "7000")})
    admin.remember("The staging database port is closed at night.", share=True)
    pack = agent.recall(QUESTION, task="move")
    assert agent.get(pack["items"][0]["open"].removeprefix("GET /api/v1"))["text"] == PORT
    assert "refresh" in pack["notices"][0]
    assert [one["cause"] for one in agent.get(f"/packs/{pack['pack']}")["barred"]] == ["newer"]


def test_a_task_id_is_never_a_name(agent):
    unknown = "tsk_" + "a" * 16
    agent.post("/recall", {"query": QUESTION, "task": unknown}, 404)
    agent.post("/tasks", {"name": unknown}, 400)


def test_a_session_hears_once_of_a_withdrawal(agent):
    written = agent.remember(PORT)
    agent.recall(QUESTION, session="s")
    agent.delete(f"/memories/{written['id']}")
    assert written["id"] in agent.recall("Hello", session="s")["notices"][0]
    assert agent.recall("Hello", session="s")["notices"] == []


def test_a_purge_reaches_the_packs_that_held_it_back(agent, owner):
    written = agent.remember(PORT)
    packs = [agent.recall(PORT, session="s")["pack"] for _ in range(2)]
    owner.delete(f"/memories/{written['id']}?purge=true")
    assert [agent.get(f"/packs/{pack}")["query"] for pack in packs] == ["", ""]


@pytest.mark.parametrize("as_of", ["9999-12-31", "0001-01-02"])
def test_dates_can_be_asked_for_at_any_time(agent, as_of):
    agent.remember(PORT)
    answer = agent.client.post(
        "/api/v1/recall",
        {"query": "the port yesterday or in December", "as_of": as_of},
        content_type="application/json",
    )
    assert answer.status_code in (200, 400)


def test_a_rejected_approach_never_stands_in_for_a_decision(agent):
    agent.remember("Store user sessions in Postgres.", type="decision")
    agent.remember("Store user sessions in unlogged Postgres.", type="rejected_approach")
    assert len(agent.recall("store user sessions")["items"]) == 2
