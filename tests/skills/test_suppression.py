"""With the real embedder. The queries' labels are a model's."""

import pytest

from assets.kinds.skill.exclusions import is_excluded
from tests.cast import run_jobs
from tests.skills.steps import page

# By name: the description, where it does not apply, queries that it serves, and ones it does not.
SKILLS = {
    "release": (
        "Release the payments service to production: tag, build and deploy.",
        ["rolling back a release", "hotfix releases"],
        [
            "release the payments service to production",
            "deploy the payments service release, I will be back after lunch",
            "release the payments service, the hotfix is already out",
            "do a rolling deploy of the payments service to production",
        ],
        [
            "roll back the payments service release",
            "rollback the payments release in production",
            "release a hotfix of the payments service",
        ],
    ),
    "migrate": (
        "Write and apply a database schema migration safely.",
        ["SQLite databases", "data backfills or one-off imports"],
        [
            "write a schema migration for the orders database",
            "apply a database migration on Postgres, not SQLite",
            "write a database migration that changes a column's data type",
            "fix the import error in my database schema migration",
        ],
        [
            "apply a schema migration to our SQLite file",
            "write a database migration to backfill data",
        ],
    ),
    "containers": (
        "Set up the local development environment.",
        ["machines without Docker", "Windows"],
        [
            "set up the local development environment with Docker on my machine",
            "set up my local development environment, it does not start",
            "set up the local development environment with Docker on my machine, I have no time",
        ],
        [
            "set up the local development environment on a machine without Docker",
            "set up the local development environment on Windows",
        ],
    ),
    "flaky": (
        "Debug a flaky test in the CI pipeline.",
        ["Do not use for browser tests (use the e2e skill)", "writing new tests"],
        [
            "debug the flaky test in CI",
            "debug a flaky unit test in the CI pipeline and write down the cause",
            "debug the flaky CI test that writes to a temp file",
        ],
        ["debug a flaky browser test in CI", "write new tests for the CI pipeline"],
    ),
    "fabu": (
        "发布支付服务到生产环境：打标签、构建、部署。",
        ["回滚已发布的版本", "不适用于测试环境"],
        [
            "把支付服务发布到生产环境",
            "发布支付服务的新版本到生产环境",
            "测试通过了，发布支付服务到生产环境",
            "发布支付服务到生产环境，不是测试环境",
        ],
        [
            "回滚支付服务在生产环境发布的版本",
            "把支付服务部署发布到测试环境",
            "支付服务发布到生产环境的版本要回滚",
        ],
    ),
    "qianyi": (
        "编写并执行数据库表结构迁移。",
        ["MongoDB 数据库", "大表的数据回填"],
        ["给订单数据库编写表结构迁移", "执行数据库表结构迁移，加一个数据字段"],
        ["给 MongoDB 编写数据库结构迁移", "编写数据库迁移，给大表回填数据"],
    ),
}


def fate(caller, query, skill, **fields):
    """`served`, or the reason in the trace."""
    answer = caller.recall(query, **fields)
    if skill in [item["asset"] for item in answer["items"]]:
        return "served"
    left_out = caller.get(f"/packs/{answer['pack']}")["left_out"]
    return next((one["reason"] for one in left_out if one["asset"] == skill), "unmatched")


@pytest.mark.parametrize("name", SKILLS)
def test_a_case_where_it_does_not_apply_is_told_from_a_shared_word(name):
    about, cases, served, excluded = SKILLS[name]
    found = [one for one in served + excluded if is_excluded(one, [f"{name}: {about}"], cases)]
    assert found == excluded


def test_a_case_where_it_does_not_apply_keeps_it_out_of_recall(owner):
    made = {name: owner.add_skill(name, about) for name, (about, *_rest) in SKILLS.items()}
    for name, (_about, cases, _served, _excluded) in SKILLS.items():
        owner.patch(f"/skills/{made[name]}/card", {"does_not_apply": cases})
    run_jobs()
    wrong = [
        (query, got)
        for name, (_about, _cases, served, excluded) in SKILLS.items()
        for queries, expected in ((served, "served"), (excluded, "does_not_apply"))
        for query in queries[:1]
        if (got := fate(owner, query, made[name])) != expected
    ]
    assert not wrong, "\n".join(map(str, wrong))


def test_only_the_served_version_of_a_card_counts(owner, reviewer, agent, other_agent, skill):
    query = "roll back the release of the payments service"
    owner.put(f"/agents/Builder/bindings/{skill}", {"mode": "on_demand", "version": 1})
    waiting = agent.patch(f"/skills/{skill}/card", {"does_not_apply": "rolling back"})
    run_jobs()
    assert fate(other_agent, query, skill) == "served"
    reviewer.approve(waiting)
    assert fate(other_agent, query, skill) == "does_not_apply"
    assert fate(agent, query, skill) == "served"
    assert other_agent.search(query)[0]["asset"] == skill
    trace = reviewer.browser.get(page(reviewer, f"/packs/{reviewer.recall(query)['pack']}"))
    assert "Its card says that it does not apply" in trace.text


def test_where_it_applies_finds_a_skill(reviewer, agent, skill):
    query = "the quarterly freeze is lifted, ship what piled up"
    run_jobs()
    assert agent.recall(query)["items"] == []
    reviewer.patch(
        f"/skills/{skill}/card", {"applies": "shipping after the quarterly freeze is lifted"}
    )
    run_jobs()
    [item] = agent.recall(query)["items"]
    assert (item["kind"], item["title"]) == ("skill", "release")
    assert "its card" in item["why"]


def test_irrelevant_silences_it_for_one_person_and_then_for_all(
    owner, admin, agent, other_agent, skill
):
    def say(caller, verdict, answer):
        caller.post("/feedback", {"verdict": verdict, "item": item, "pack": answer["pack"]})

    run_jobs()
    query = "write the release notes for the payments service"
    like, unlike = f"please {query} today", "release the payments service"
    answer = agent.recall(query)
    item = answer["items"][0]["id"]
    say(agent, "irrelevant", answer)
    assert [fate(one, like, skill) for one in (agent, owner, admin)] == ["irrelevant"] * 2 + [
        "served"
    ]
    assert fate(agent, unlike, skill) == "served"
    say(other_agent, "irrelevant", other_agent.recall(query))
    assert fate(admin, like, skill) == "irrelevant"
    say(agent, "helpful", answer)
    assert fate(admin, like, skill) == "served"


@pytest.mark.parametrize(
    ("case", "query", "excluded"),
    [
        ("security audits", "review my pull request, it adds an audit log table", False),
        ("draft pull requests", "review the pull request and draft a reply", False),
        ("draft pull requests", "review my draft pull request", True),
        ("tutorials and blog posts", "review the pull request with the tutorial", True),
        ("code that isn't covered by tests", "review this code, it is covered by tests", False),
        ("code that isn't covered by tests", "review this code, it is not covered by tests", True),
        ("hot fixes", "review the hotfix", True),
        ("(), or", "review (), or not", False),
    ],
)
def test_cases_by_their_words(case, query, excluded):
    assert is_excluded(query, ["Review a pull request for correctness."], [case]) == excluded


@pytest.mark.parametrize(
    ("about", "case", "query", "excluded"),
    [
        ("Migrate a database (not SQLite).", "SQLite databases", "migrate the SQLite file", True),
        ("Deploy to staging, never production.", "production hosts", "deploy to staging", False),
        ("Deploy to staging, never production.", "in production", "deploy to production", True),
        ("Convert PDF, DOCX and HTML.", "PDF, DOCX", "convert this PDF", True),
        ("Convert PDF, DOCX and HTML.", "PDF", "convert this HTML", False),
        ("Release the service.", "release or deploy on Fridays", "release the service", False),
        ("Release the service.", "simple releases", "release the service", False),
    ],
)
def test_a_case_that_the_description_also_names(about, case, query, excluded):
    assert is_excluded(query, [about], [case]) == excluded


def test_a_case_at_the_end_of_a_long_prompt(reviewer, agent, skill):
    reviewer.patch(f"/skills/{skill}/card", {"does_not_apply": "rolling back"})
    run_jobs()
    log = "release the payments service\n" * 400
    assert fate(agent, log, skill) == "served"
    assert fate(agent, f"{log}roll back that release", skill) == "does_not_apply"


def test_irrelevant_outlasts_later_feedback_on_other_queries(agent, skill, monkeypatch):
    monkeypatch.setattr("assets.search.feedback.RECENT_A_PERSON", 1)
    run_jobs()
    first = "write the release notes for the payments service"
    for query in (first, "release payments today, before lunch, with Dana, in Lisbon"):
        answer = agent.recall(query)
        said = {"verdict": "irrelevant", "item": answer["items"][0]["id"], "pack": answer["pack"]}
        agent.post("/feedback", said)
    assert fate(agent, first, skill) == "irrelevant"
