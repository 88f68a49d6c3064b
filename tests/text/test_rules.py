import pytest

from hub.pipeline.rules import MAX_CLAIMS, extract

STATEMENTS = {
    "decision": [
        "We decided to use Postgres for the ledger because it has real transactions.",
        "Decision: invoices are immutable once sent.",
        "Let's go with Celery for background jobs",
        "We'll use pnpm instead of npm.",
        "We’ve settled on trunk-based development.",
        "After a long debate, we chose gRPC over REST for internal calls.",
        "We're going with Tailwind for the admin pages.",
        "We agreed that releases are cut from main.",
        "We switched from Jest to Vitest because the suite was slow.",
        "We decided to keep config in conf/app.v2.yaml, e.g. the pool size for Python 3.11.",
        "The ledger will use Postgres rather than MongoDB.",
        "我们决定使用 Postgres 存账本，因为需要事务。",
        "决定：前端统一用 pnpm。",
        "日志统一使用 JSON 格式。",
    ],
    "constraint": [
        "We must never log card numbers.",
        "Never deploy on Fridays",
        "All migrations must be reversible.",
        "Always run `make lint` before pushing.",
        "Never merge a pull request before it passes CI.",
        "Never push to main.",
        "Never edit files under gen/** by hand.",
        "API responses must not include stack traces.",
        "Every endpoint needs an integration test.",
        "Don't commit secrets to the repo.",
        "Don't use moment.js in this project.",
        "From now on, use UTC in the database.",
        "Force pushes to main are not allowed.",
        "We never store passwords in plain text.",
        "Never use eval because it might run user input.",
        "Code that touches money must use Decimal.",
        "所有迁移必须可以回滚。",
        "禁止在日志中打印卡号。",
        "不要在周五部署。",
        "接口必须提供说明文档。",
    ],
    "diagnosis": [
        "The root cause of the outage was an expired intermediate certificate.",
        "The duplicate mails were caused by a retry without an idempotency key.",
    ],
    "fact": [
        "Staging uses port 6543.",
        "Our workers run on spot instances.",
        "The API client is generated from the schema.",
        "预发用的是单独的数据库。",
    ],
    "event": ["We migrated the ledger on 3 March.", "我们上周上线了新网关。"],
    "preference": ["I always use Vim.", "I prefer tabs", "我喜欢用空格缩进"],
    "rejected_approach": [
        "We tried Redis streams but they lost messages.",
        "We rejected GraphQL because caching was too hard.",
        "We ruled out DynamoDB because we need joins.",
        "We decided against microservices.",
        "We tried Redis streams. They lost messages under load.",
        "We tried to shard by region but the joins got too slow.",
        "我们试过 Redis Streams，但是会丢消息。",
        "我们放弃了 MongoDB，因为不支持多表事务。",
    ],
}


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in STATEMENTS.items() for text in texts]
)
def test_a_clear_statement_is_kept_in_its_own_words(kind, text):
    [claim] = extract(text)
    assert (claim.type, claim.text, claim.quote) == (kind, text, text)
    assert 0.7 <= claim.confidence <= 0.9
    assert not claim.about_branch


@pytest.mark.parametrize(
    "text",
    [
        "",
        # Questions, hypotheticals and hedges
        "Should we use Postgres for the ledger?",
        "We decided to use Postgres, right?",
        "If we decided to use Kafka, all consumers must be idempotent.",
        "Maybe we must drop Python 3.9.",
        "I think all migrations must be reversible.",
        "We haven't decided to use Kafka.",
        "We decided to use Kafka, but I'm not sure it's final.",
        "We must decide on a queue.",
        "我们必须用 Kafka 吗？",
        "我觉得必须加缓存。",
        "如果我们决定用 Kafka，就必须加监控。",
        # The task in hand
        "Make the colors green",
        "don't change that file yet",
        "Don't commit the changes.",
        "Let's go with green for the header.",
        "We must finish the report today.",
        "先不要提交代码。",
        "不要改这个文件。",
        "Staging uses the wrong port.",
        "I prefer the second layout.",
        # Chatter
        "Decision: pending",
        "We tried restarting but it didn't help.",
        "Never mind the tests.",
        "Never seen such a mess.",
        "Always happy to help!",
        "We decided to get pizza.",
        "There must be a race in the worker.",
        "The cache must have been stale.",
        "The token must be expired.",
        "We must have missed a case.",
        "We tried Vite and had no problems.",
        "We tried Vite and it was not slow at all.",
        "我不得不重启服务。",
        # Nothing to stand on
        "We decided to use it for the ledger.",
        "Never do that.",
        "It must be reversible.",
        "We tried that but it failed.",
        "Let's go with option 2 for the cache.",
        "我们决定用这个方案。",
        # Somebody else's words
        "Ann said we must never deploy on Fridays.",
        "The docs say all keys must be strings.",
        'The banner reads "Welcome. Never share your password."',
        "Bob: We decided to use Kafka for events.",
        "老王说必须用 Java。",
        "```\n# config\nNever deploy on Fridays\n```",
        "Look ```text\nNever deploy on Fridays",
        "> We decided to use Kafka for events.",
        "    All keys must be strings",
        "TypeError: keys must be strings",
        "I get TypeError: keys must be strings",
        "2026-05-01 10:00:00 All workers must be restarted",
        "<file>\nNever deploy on Fridays\n</file>",
        "Translate the following:\n\nNever deploy on Fridays.\n\nAll keys must be strings.",
        "What does this mean, in a licence\n\nThe font must never be sold.",
        "Options:\n- We'll use Kafka instead of Redis\n- We'll use Redis instead of Kafka",
        "We decided to use Kafka for events. Just kidding.",
    ],
)
def test_nothing_comes_of_what_is_no_lasting_claim(text):
    assert extract(text) == []


@pytest.mark.parametrize(
    "statement",
    [
        "We decided to use Postgres for the ledger. It gives us real transactions.",
        "Never deploy on Fridays. The reason is that nobody is on call.",
        "Never deploy on Fridays. Except for security fixes.",
        "我们决定使用 Postgres。因为需要事务。",
    ],
)
def test_the_reason_or_exception_comes_along(statement):
    [claim] = extract(f"The build is green. {statement} Now fix the header.")
    assert claim.text == claim.quote == statement


def test_a_wrapped_sentence_is_read_whole():
    text = "Never deploy on Fridays\r\nunless the on-call engineer agrees."
    [claim] = extract(text)
    assert claim.quote == text
    assert claim.text == "Never deploy on Fridays unless the on-call engineer agrees."


def test_openers_are_left_out():
    [claim] = extract("OK, so we'll use pnpm instead of npm.")
    assert claim.text == "we'll use pnpm instead of npm."


def test_prose_after_pasted_output_still_counts():
    [claim] = extract("Here is the log:\n```\nkeys must be strings\n```\nNever log card numbers.")
    assert claim.text == "Never log card numbers."


def test_a_heading_gives_its_items_their_type():
    claims = extract("Decisions:\n- Invoices are immutable\n- Money is in cents\n\nFix the build")
    assert [(claim.type, claim.text) for claim in claims] == [
        ("decision", "Invoices are immutable"),
        ("decision", "Money is in cents"),
    ]


def test_a_heading_does_not_make_claims_of_the_prose_below():
    assert extract("## Decisions\n\nWe talked for an hour.") == []


@pytest.mark.parametrize("heading", ["For the billing service", "Rejected"])
def test_an_item_keeps_the_heading_that_it_depends_on(heading):
    [claim] = extract(f"{heading}:\n- Never retry a charge")
    assert claim.text == f"{heading}: Never retry a charge"


@pytest.mark.parametrize(
    "text",
    [
        "I tried esbuild but it broke the source maps.",
        "Write a function that sorts a list. The function must return a new list.",
        "About the header:\n- Long titles must wrap",
    ],
)
def test_what_may_concern_only_the_task_in_hand_is_held_for_review(text):
    [claim] = extract(text)
    assert claim.confidence < 0.6


@pytest.mark.parametrize(
    "text", ["On this branch, never run migrations.", "这个分支禁止合并到 main。"]
)
def test_a_claim_about_this_branch_says_so(text):
    [claim] = extract(text)
    assert claim.about_branch


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "Undo it, card numbers can't go into logs, ever.",
            "card numbers can't go into logs, ever.",
        ),
        ("cant, our runners are all arm64, just skip it", "our runners are all arm64"),
        ("别动，线上用的是只读账号，你换个写法", "线上用的是只读账号"),
    ],
)
def test_what_is_said_in_passing_is_cut_from_the_errand_around_it(text, said):
    assert [claim.quote for claim in extract(text)] == [said]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        # An outside authority
        ("constraint", "our insurer requires an offsite copy of every backup"),
        ("constraint", "银行那边规定对账文件只能走 SFTP"),
        # A duty with a general subject
        ("constraint", "nobody is allowed to query the primary from notebooks"),
        ("constraint", "发版之前都要经过测试组签字"),
        # Permanence
        ("decision", "in future feature flags live in the database"),
        ("decision", "配置以后统一放 Nacos"),
        # An attempt and its outcome
        ("rejected_approach", "we ran Cassandra for two years and the repairs ate our weekends"),
        ("rejected_approach", "don't bother with Lambda, we tried that and cold starts killed us"),
        ("rejected_approach", "去年试过微前端，调试太痛苦"),
        # A choice and its reason
        ("decision", "protobuf it is, the Go team already has the tooling"),
        # A date and what happens on it
        ("event", "the data centre contract ends on 31 March"),
        ("event", "老网关 6 月 30 号下线"),
        # How the team's world is
        ("fact", "the scanners in the warehouse have no internet access"),
        ("fact", "客户那边的机器都是 Windows 7"),
        # Taste
        ("preference", "I can't stand one-letter variable names"),
        ("preference", "我不喜欢写很长的注释"),
    ],
)
def test_signals_add_up_to_a_claim(kind, text):
    [claim] = extract(text)
    assert (claim.type, claim.quote) == (kind, text)
    assert claim.confidence >= 0.6


@pytest.mark.parametrize(
    "text",
    [
        "every request returns 500 since the deploy",
        "no, each card needs to be the same height",
        "nope, staging never came back up",
        "we'll add tests afterwards",
        "we tried the new build and it didn't start",
        "no the legal page goes in the menu",
        "I like tabs better in this file",
        "Does legal require us to keep every invoice?",
        "If legal requires every invoice, we must keep them all.",
        "our auditors require every invoice, I think",
        "our auditors require every invoice, no wait, scratch that",
        "they only accept XML from our customers",
        "线上所有请求都超时了",
        "合同列表要支持按日期筛选",
        "上次试的时候没问题",
    ],
)
def test_signals_make_no_claim_of_task_talk_or_doubt(text):
    assert extract(text) == []


def test_a_weak_statement_counts_when_it_corrects_the_assistant():
    said = "我们的服务器不能访问外网"
    assert extract(said) == []
    assert [claim.quote for claim in extract(said, "要不要从 CDN 加载？")] == [said]
    assert [claim.quote for claim in extract(f"不行，{said}，你换个办法")] == [said]


def test_repeats_collapse_and_claims_are_capped():
    assert len(extract("Never deploy on Fridays. " * 50)) == 1
    assert len(extract("".join(f"Never use port {n}. " for n in range(500)))) == MAX_CLAIMS


def test_an_endless_sentence_is_skipped():
    [claim] = extract("We decided to use " + "very " * 200_000 + "much. Never log card numbers.")
    assert claim.text == "Never log card numbers."


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Remember that our QA server is qa7.harbor.test.", "our QA server is qa7.harbor.test."),
        ("Please remember: the spare phone is in drawer 4.", "the spare phone is in drawer 4."),
        ("Remember that the demo tenant is called bluefin.", "the demo tenant is called bluefin."),
        ("Remember that the demo tenant is called bluefin?", None),
        ("Remember that the build is red right now.", None),
        ("Remember that the cache is maybe too small.", None),
        ("Remember to check that the build is green.", None),
        ("Remember that bug we had.", None),
    ],
)
def test_what_a_person_asks_to_have_remembered_is_kept(text, kept):
    assert [claim.text for claim in extract(text)] == ([kept] if kept else [])
