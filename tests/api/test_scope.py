import pytest

from tests.cast import texts

PORT = "Staging uses port 6543."


def served(caller, **fields):
    """Whether a search and a recall return the memory."""
    return bool(caller.search(PORT, **fields)), bool(caller.recall(PORT, **fields)["items"])


@pytest.mark.parametrize(
    ("field", "limit", "matching", "others"),
    [
        (
            "repo",
            "git@example.com:Acme/Shop.git",
            [
                "https://example.com/acme/shop",
                "https://bot:pw@example.com/acme/shop.git/",
                "ssh://git@example.com:2222/acme/shop.git",
                "example.com/acme/shop",
            ],
            ["https://example.com/rival/shop", "https://example.org/acme/shop", "shop"],
        ),
        ("repo", "shop", ["Shop"], ["git@example.com:rival/shop.git", "/srv/git/shop"]),
        ("repo", "example.com/acme/shop", [], ["/srv/git/shop", "file:///home/o/shop.git"]),
        ("branch", "main", ["refs/heads/main"], ["main2", "old/main", "Main", "*"]),
        ("branch", "release/*", ["release/1", "release/1/fix"], ["release", "prerelease/1"]),
        ("branch", "v1.?+(x)", ["v1.2+(x)"], ["v1x2+(x)", "v1.22x"]),
        (
            "path",
            "src/api",
            ["src/api", "./src/api/a.py", "src\\api\\b"],
            ["src/api2", "x/src/api"],
        ),
        ("path", "/workers/**", ["workers/a.py", "/workers/a.py"], ["/home/o/x/docs/workers/a"]),
        ("path", "*.py", ["a.py", "deep/down/a.py"], ["a.pyc", "apy"]),
        ("path", "src/*.py", ["src/a.py"], ["src/deep/a.py"]),
        ("path", "**/migrations/*.py", ["migrations/1.py", "a/b/migrations/1.py"], ["a/1.py"]),
        ("path", "app/[id]/页 面%_/**", ["app/[id]/页 面%_/a"], ["app/i/页 面%_/a"]),
        ("environment", "Production", ["production", "PRODUCTION"], ["staging"]),
        ("issue", "#PAY-4", ["pay-4"], ["PAY-41", "PAY_4"]),
        ("release", ">=1.4,<2", ["1.4", "v1.10.3", "1.9.0-rc1"], ["1.3.9", "2.0", "beta"]),
        ("release", "1.4", ["1.4.0", "1.4.9"], ["1.40", "1.5"]),
        ("release", "1.4.x", ["1.4.2"], ["1.5.0"]),
        ("release", "^0.4.2", ["0.4.9"], ["0.4.1", "0.5"]),
        ("release", "~=1.4", ["1.9"], ["2.0"]),
        ("release", "1.4..2.0", ["1.4", "2.0.5"], ["2.1"]),
        ("release", "2+", ["2", "10"], ["1.99"]),
        ("release", "beta", ["Beta"], ["1.0"]),
    ],
)
def test_a_stated_value_must_match(agent, field, limit, matching, others):
    agent.remember(PORT, scope={field: limit})
    found = {value: served(agent, scope={field: value}) for value in matching + others}
    assert found == dict.fromkeys(matching, (True, True)) | dict.fromkeys(others, (False, False))


@pytest.mark.parametrize("field", ["branch", "environment"])
def test_an_unstated_branch_or_environment_keeps_it_from_packs_alone(agent, field):
    agent.remember(PORT, scope={field: "blue"})
    assert served(agent) == (True, False)
    assert agent.search(PORT)[0]["scope"] == {field: "blue"}


@pytest.mark.parametrize("field", ["repo", "path", "release", "issue"])
def test_any_other_unstated_field_is_a_label(agent, field):
    agent.remember(PORT, scope={field: "blue"})
    pack = agent.recall(PORT)
    assert pack["items"][0]["scope"] == {field: "blue"}
    assert f"{field} blue" in pack["context"]


def test_an_unlimited_memory_applies_everywhere(agent):
    agent.remember(PORT)
    scope = dict.fromkeys(["repo", "branch", "path", "environment", "release", "issue"], "(*[")
    assert served(agent, scope=scope) == (True, True)


@pytest.mark.parametrize("glob", ["**/" * 166, "**/?" * 125, "*a" * 250, "?" * 500, "\\", "(?i)["])
def test_no_glob_breaks_the_searches_of_others(agent, glob):
    agent.remember("Lunch is at noon.", scope={"path": glob, "branch": glob[:200]})
    agent.remember(PORT)
    assert texts(agent.search(PORT, scope={"path": "a/" * 250, "branch": "a" * 200}))[0] == PORT


def test_scope_applies_to_bound_assets_too(agent, owner):
    asset = agent.remember(PORT, scope={"repo": "a"})["asset"]
    agent.remember("Lunch is at noon.", scope={"repo": "b"})
    agent.remember("Gone by.", valid_to="2020-01-01")
    owner.put(f"/agents/Builder/bindings/{asset}")
    assert texts(agent.recall("anything", scope={"repo": "a"})["items"]) == [PORT]


@pytest.mark.parametrize("window", [{"valid_to": "2020-01-01"}, {"valid_from": "2999-01-01"}])
def test_a_pack_takes_only_what_is_valid_now(agent, window):
    agent.remember(PORT, **window)
    assert served(agent) == (True, False)


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [
        ("2019-12-31T23:59:59Z", False),
        ("2020-01-01T00:00:00Z", True),
        ("2021-01-01T07:59:59+08:00", True),
        ("2021-01-01T00:00:00Z", False),
    ],
)
def test_as_of_keeps_what_was_valid_then(agent, as_of, expected):
    agent.remember(PORT, valid_from="2020-01-01", valid_to="2021-01-01")
    assert served(agent, as_of=as_of) == (expected, expected)


def test_as_of_keeps_what_had_occurred_by_then(agent):
    said = {"role": "user", "content": "The port moved.", "timestamp": "2022-01-01T00:00:00Z"}
    agent.post("/capture", {"session": "s", "messages": [said]})
    agent.remember(PORT, occurred_at="2023-01-01")
    agent.remember("The port is written down today.")
    found = [set(texts(agent.search("port", as_of=f"{year}-06-01"))) for year in (2021, 2022, 2023)]
    assert found == [set(), {"The port moved."}, {"The port moved.", PORT}]
