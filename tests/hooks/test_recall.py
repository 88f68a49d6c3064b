"""What a session is given, and when it is given it again."""

import pytest

from hub.client.hooks import places, recalling
from tests.hooks.steps import LOST, REPO, checkout

PORT, ASKED = "The staging database listens on port 6543.", "Which port has the staging database?"


def test_the_start_brings_bindings_and_what_is_limited_to_the_repo(laptop, agent, teammate, admin):
    rules = admin.add_asset("team")
    admin.remember("Answer in British English.", asset=rules)
    admin.put(f"/agents/Builder/bindings/{rules}", {"mode": "always"})
    here = {"repo": REPO}
    agent.remember("Never edit generated files.", type="constraint", scope=here)
    agent.remember("Trunk is always releasable.", scope=here | {"branch": "main"})
    for text, fields in {
        "The shop repository was named after a corner shop.": {},
        "Blog posts are written in Markdown.": {"scope": {"repo": "github.com/acme/blog"}},
        "Hotfixes skip the canary.": {"scope": here | {"branch": "release/*"}},
        "Invoices round half up.": {"scope": here | {"path": "billing/"}},
        "The cache failed as its disk was full.": {"scope": here, "type": "diagnosis"},
        "There is a freeze.": {"scope": here, "valid_to": "2020-01-01T00:00:00Z"},
    }.items():
        agent.remember(text, **fields)
    teammate.remember("Theo keeps a private fork.", scope=here)

    context = laptop.start()
    items = [one for one in context.splitlines() if one.startswith("- [")]
    assert len(items) == 3, context
    assert context.index("British") < context.index("generated") < context.index("Trunk")
    assert laptop.prompt("May I edit generated files?") == laptop.start("resume") == ""


def test_a_run_may_name_its_environment(laptop, agent, monkeypatch):
    agent.remember(PORT, scope={"environment": "staging"})
    assert laptop.prompt(ASKED) == ""
    monkeypatch.setenv("HUB_ENVIRONMENT", "staging")
    assert "6543" in laptop.prompt(ASKED)


@pytest.mark.parametrize("source", ["compact", "clear"])
def test_a_memory_comes_once_until_the_session_loses_it(laptop, agent, source):
    agent.remember(PORT)
    assert "6543" in laptop.prompt(ASKED)
    assert laptop.prompt(ASKED) == ""
    laptop.wire.fail(503)
    laptop.start(source)
    laptop.wire.fail(None)
    assert "6543" in laptop.prompt(ASKED)


def test_a_pack_that_never_arrived_does_not_count(laptop, agent):
    agent.remember(PORT)
    agent.remember("Never edit generated files.", scope={"repo": REPO})
    laptop.wire.fail(LOST)
    assert laptop.start() == ""
    laptop.wire.fail(None)
    assert "generated" in laptop.prompt("Hello.")
    laptop.wire.fail(LOST)
    assert laptop.prompt(ASKED) == ""
    laptop.wire.fail(None)
    again = laptop.prompt(ASKED)
    assert "6543" in again and "generated" not in again


def test_a_session_hears_that_a_memory_was_withdrawn(laptop, agent):
    id = agent.remember(PORT)["id"]
    laptop.prompt(ASKED)
    agent.delete(f"/memories/{id}")

    assert f"no longer to be relied on: {id}" in laptop.prompt("Go on.")
    assert laptop.prompt("Go on.") == ""


def test_the_harness_asks_for_nothing_and_a_long_prompt_still_does(laptop, agent):
    agent.remember(PORT)
    assert laptop.prompt(f"<task-notification>{ASKED}</task-notification>") == ""
    assert "6543" in laptop.prompt("```\n" + "log line\n" * 30_000 + f"```\n{ASKED}")


def test_a_query_is_needed_except_at_the_start(agent):
    assert agent.post("/recall", {"query": " "}, 400)["error"]["field"] == "query"
    assert agent.post("/recall", {"start": True})["context"] == ""


def test_a_context_that_is_too_long_is_cut_between_items():
    item = f"\n- [ent_1] {'🙂' * 1000}."
    fitted = recalling._fitted(f"<team_memory>{item * 6}\n</team_memory>")

    assert fitted == f"<team_memory>{item * 4}\n</team_memory>"


@pytest.mark.parametrize(
    ("remote", "head", "scope"),
    [
        ("https://me:hunter2@h.test/a/b", "ref: refs/heads/x/y", ["ssh://h.test/a/b", "x/y"]),
        ("git@h.test:a/b.git", "0" * 40, ["ssh://h.test/a/b.git"]),
        ("https://me:hun/ter2@h.test/a/b", "ref: refs/heads/.invalid", []),
        ("", "ref: refs/heads/main", ["main"]),
        ("/srv/git/b", "", []),
    ],
)
def test_repo_and_branch(home, remote, head, scope):
    (checkout(home / "b", remote, head) / "src").mkdir()

    assert list(places.scope_of(str(home / "b/src")).values()) == scope
    assert places.scope_of(str(home)) == places.scope_of("\0") == {}


def test_a_remote_that_is_added_later_is_seen_by_a_process_that_lasts(home):
    assert places.scope_of(str(home)) == {}
    assert "repo" in places.scope_of(str(checkout(home)))


def test_a_worktree_has_its_own_branch_and_its_checkouts_remote_and_switch(home):
    own = checkout(home / "shop") / ".git/worktrees/fix"
    own.mkdir(parents=True)
    (own / "HEAD").write_text("ref: refs/heads/fix\n")
    (own / "commondir").write_text("../..\n")
    (home / "fix").mkdir()
    (home / "fix/.git").write_text(f"gitdir: {own}\n")

    assert places.scope_of(str(home / "fix")) == {"repo": f"ssh://{REPO}.git", "branch": "fix"}
    assert not places.is_off(str(home / "fix"))
    (home / "shop/.memory-hub-off").touch()
    assert places.is_off(str(home / "fix"))
