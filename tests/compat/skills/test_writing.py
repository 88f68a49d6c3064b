import base64
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connections, transaction

from tests.cast import Caller, skill_file
from tests.compat.skills.steps import call, change, create, file, names, read, send

PICTURE = b"\x89PNG\r\n\x1a\n\0\xff\xfe"
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def waiting(caller):
    return caller.list("/proposals?state=pending")


def paths(caller, skill):
    return [one["path"] for one in read(caller, "get", skill)["manifest"]]


def test_an_agent_keeps_a_skill_from_start_to_end(agent, owner):
    picture = file("logo.png", base64.b64encode(PICTURE).decode(), "base64")
    script = file("run", "ls\r\n", mime_type="text/x-sh", is_executable=True)
    first = create(agent, resources=[picture, script], metadata={"tags": ["ops", "发布"]})
    assert (first["version"], first["is_head"], first["state"]) == (1, True, "live")
    assert (first["owner_user_id"], first["owner_agent_id"]) == ("olive", "Builder")
    assert read(agent, "get", first)["manifest"] == [
        {"path": "logo.png", "size_bytes": 11, "mime_type": "image/png", "is_executable": False},
        {"path": "run", "size_bytes": 4, "mime_type": "text/x-sh", "is_executable": True},
    ]
    assert read(agent, "files/read", first, path="run")["content"] == "ls\r\n"
    binary = read(agent, "files/read", first, path="logo.png")
    assert (binary["encoding"], binary["content"]) == ("base64", picture["content"])

    text = skill_file("deploy", "Ship it.", "Build. Test. Build.").replace("\n", "\r\n")
    skill = change(agent, "update", first, content=text)
    assert (skill["version"], skill["metadata"]) == (2, {"tags": ["ops", "发布"]})
    assert change(agent, "update", skill, content=text)["version"] == 2
    assert change(agent, "update", first, 40901, content=text) == {"current_version": 2}
    change(agent, "patch", skill, 42202, old_string="Build", new_string="Make")
    skill = change(agent, "patch", skill, old_string="Build", new_string="Make", replace_all=True)
    assert read(agent, "get", skill)["content"] == text.replace("Build", "Make")
    skill = change(agent, "files/write", skill, files=[file("a.md"), file("b/c.md", ""), script])
    assert change(agent, "files/write", skill, files=[file("a.md"), script])["version"] == 4
    skill = change(agent, "files/remove", skill, paths=["a.md", "logo.png"])
    assert (skill["version"], paths(agent, skill)) == (5, ["b/c.md", "run"])
    read(agent, "files/read", skill, 40401, path="a.md")
    assert read(agent, "files/read", skill, path="a.md", version=4)["content"] == "Text."

    old = call(agent, "get-by-name", skill_name="deploy", version=1, include_manifest=False)
    assert (old["content"], old["is_head"]) == (skill_file("deploy"), False)
    assert "manifest" not in old
    page = read(agent, "versions", skill, pagination={"limit": 2, "offset": 3})
    shown = [(one["version"], one["description"]) for one in page["items"]]
    assert (page["total"], shown) == (5, [(2, "Ship it."), (1, "Steps to follow.")])
    exported = read(agent, "export", skill, version=1)
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(exported["zip_base64"])))
    assert (exported["file_count"], archive.read("deploy/logo.png")) == (3, PICTURE)
    assert archive.getinfo("deploy/run").external_attr >> 16 == 0o100755
    assert "Make. Test." in owner.get("/skills/deploy")["text"] and not waiting(owner)

    change(agent, "delete", first, 40901)
    assert change(agent, "delete", skill) == {"skill_id": skill["skill_id"], "archived": True}
    for route in ("get", "versions", "export"):
        read(agent, route, skill, 40401, version=1)
    change(agent, "update", skill, 40401, content=text)
    assert not names(agent) and create(agent)["skill_id"] != skill["skill_id"]


def test_changes_to_a_shared_skill_wait_together(agent, reviewer):
    files = {"deploy/SKILL.md": skill_file("deploy"), "deploy/old.md": "Old."}
    reviewer.upload(files, share=True)
    skill = call(agent, "get-by-name", skill_name="deploy")
    longer = {"old_string": "steps.", "new_string": "steps. Then rest."}
    answers = [
        change(agent, "patch", skill, **longer),
        change(agent, "patch", skill, **longer),
        change(agent, "patch", skill, old_string="Do the", new_string="Take the"),
        change(agent, "files/write", skill, files=[file("new.md"), file("slip.md")]),
        change(agent, "files/remove", skill, paths=["old.md", "slip.md"]),
    ]
    assert {(one["state"], one["version"]) for one in answers} == {("pending", 1)}
    assert answers[0]["proposal"] == answers[1]["proposal"]
    assert read(agent, "get", skill) == skill
    assert [one["id"] for one in waiting(reviewer)] == [answers[-1]["proposal"]]
    reviewer.approve(answers[-1])
    skill = read(agent, "get", skill)
    assert skill["content"] == skill_file("deploy", body="Take the steps. Then rest.")
    assert (skill["version"], paths(agent, skill)) == (2, ["new.md"])

    # A reviewer's key is an agent's here, and writing the live text takes a change back.
    mine = change(reviewer, "update", skill, content=skill_file("deploy", "Mine."))
    assert (mine["state"], mine["description"]) == ("pending", "Steps to follow.")
    assert change(reviewer, "update", skill, content=skill["content"])["state"] == "live"
    assert not waiting(reviewer)

    deleted = change(agent, "delete", skill)
    assert (deleted["archived"], deleted["state"], names(agent)) == (False, "pending", ["deploy"])
    reviewer.approve(deleted)
    assert not names(agent)


def test_a_persons_key_keeps_the_skills_that_it_made_and_no_others(owner, agent):
    skill = change(owner, "patch", create(owner), old_string="the steps", new_string="it")
    assert (skill["version"], skill["state"], names(owner)) == (2, "live", ["deploy"])
    assert change(owner, "delete", create(owner, "other"))["archived"] and not waiting(owner)
    assert not names(agent)

    # The person imports a skill of their own, and another over the one that the key made.
    owner.upload({f"{name}/SKILL.md": skill_file(name, "Mine.") for name in ("deploy", "audit")})
    create(agent, "build")
    assert names(owner) == ["audit", "build", "deploy"]
    for name in names(owner):
        theirs = call(owner, "get-by-name", skill_name=name)
        changed = change(owner, "update", theirs, content=skill_file(name, "Changed."))
        assert changed["state"] == "pending" and not change(owner, "delete", theirs)["archived"]
        assert read(owner, "get", theirs) == theirs


def test_ids_in_the_body_open_nothing(agent, other_agent, admin, outsider):
    skill = create(agent, resources=[file("a.md")])
    body = {"team_id": "acme", "user_id": "olive", "agent_id": "Builder", "skill_name": "deploy"}
    body |= {"content": skill_file("deploy", "Mine."), "old_string": "Do", "new_string": ""}
    body |= {"files": [file("b.md")], "paths": ["a.md"], "path": "a.md", "query": "deploy"}
    reads = ("get", "get-by-name", "versions", "export", "files/read")
    writes = ("update", "patch", "delete", "files/write", "files/remove")
    for stranger in (other_agent, admin, outsider):
        for route in reads + writes:
            change(stranger, route, skill | {"version": 7}, 40401, **body)
        assert not names(stranger, filters={"owner_agent_id": "Builder"}, **body)
        assert not names(stranger, "search", scope="team", **body)
        assert not call(stranger, "listing", **body)["hits"]
    assert create(other_agent, user_id="olive")["owner_user_id"] == "theo"
    reader = Caller(agent.membership, agent.agent, read_only=True)
    for route in reads:
        change(reader, route, skill, **body)
    for route in (*writes, "create", "extract", "conversation/add", "conversation/force-archive"):
        change(reader, route, skill, 40301, **body)


def test_an_imported_skill_that_breaks_the_rules_can_be_changed(agent):
    agent.upload({"My Notes/SKILL.md": "# Notes\r\n\r\nÉcris tout.\r\n".encode("utf-16")})
    skill = call(agent, "get-by-name", skill_name="My Notes")
    assert change(agent, "update", skill, content=skill["content"])["version"] == 1
    skill = change(agent, "patch", skill, old_string="\nÉcris tout", new_string="\nLis")
    assert read(agent, "files/read", skill, path="SKILL.md")["content"] == "# Notes\r\n\r\nLis.\r\n"


def test_secrets_are_masked(agent):
    skill = create(agent, body=SECRET, resources=[file("a", SECRET)], metadata={"key": SECRET})
    shown = [skill, read(agent, "get", skill), read(agent, "files/read", skill, path="a")]
    assert SECRET not in str(shown) and "key" in skill["metadata"] and len(skill["warnings"]) == 2


def test_refusals_have_their_codes_and_change_nothing(agent):
    skill = create(agent, resources=[file("docs/a.md")])
    good = {"name": "new", "content": skill_file("new")}
    bad_paths = ("../a", "/a", "a\\b", "a//b", "C:/a", ".git/x", "SKILL.md", "a/skill.md", "./")
    turn_without_id = {"role": "tool_result", "content": "Done."}
    cases = [
        ("create", 42201, {"name": "deploy", "content": skill_file("deploy", "Other.")}),
        ("create", 40001, good | {"name": "other"}),
        ("create", 42203, good | {"content": "No front matter."}),
        ("create", 42203, good | {"content": "---\nname: new\n---\nText."}),
        ("create", 42203, good | {"content": " \n"}),
        ("create", 42203, {"name": "New", "content": skill_file("New")}),
        ("create", 42203, good | {"content": skill_file("new", "x" * 1025)}),
        ("create", 42203, good | {"content": skill_file("new", body="x " * 25_001)}),
        ("create", 41301, good | {"metadata": {"a": "x " * 9000}}),
        ("create", 40001, good | {"metadata": {"a": float("nan")}}),
        ("create", 40001, good | {"resources": [file("a"), file("a/b")]}),
        ("update", 40001, {"content": skill_file("renamed")}),
        ("patch", 40001, {"old_string": "name: deploy", "new_string": "name: renamed"}),
        ("patch", 42203, {"old_string": "description:", "new_string": "about:"}),
        ("patch", 42203, {"old_string": "Do the", "new_string": "\1" * 50}),
        ("patch", 42202, {"old_string": "absent", "new_string": ""}),
        ("patch", 41301, {"old_string": "e", "new_string": "x" * 900_000, "replace_all": True}),
        *[("files/write", 40001, {"files": [file("ok"), file(path)]}) for path in bad_paths],
        ("files/write", 40001, {"files": [file("docs")]}),
        ("files/write", 40001, {"files": [file("a"), file("./a")]}),
        ("files/write", 40001, {"files": [file("a", "é!", "base64")]}),
        ("files/write", 40001, {"files": [file(str(n)) for n in range(101)]}),
        ("files/write", 41301, {"files": [file("a", "x" * 5_000_001)]}),
        ("files/remove", 40401, {"paths": ["docs/a.md", "absent"]}),
        ("files/remove", 40001, {"paths": ["SKILL.md"]}),
        ("files/read", 40001, {"path": "../a"}),
        ("get", 40401, {"version": 2}),
        ("get", 40401, {"version": 0}),
        ("get", 40401, {"skill_id": "deploy"}),
        ("conversation/add", 40001, {"session_id": "s", "messages": [turn_without_id]}),
    ]
    for route, code, body in cases:
        change(agent, route, skill, code, **body)
    assert (read(agent, "get", skill)["version"], names(agent)) == (1, ["deploy"])
    assert [one["name"] for one in agent.list("/assets?kind=skill")] == ["deploy"]


def spoilt(value, odd):
    """Copies of it, each with one part replaced."""
    yield odd
    if isinstance(value, dict):
        yield from (value | {key: one} for key in value for one in spoilt(value[key], odd))
    elif isinstance(value, list):
        yield from ([one] for one in spoilt(value[0], odd))


@pytest.mark.parametrize("odd", [[None], "\ud800%\\\0", 2**31])
def test_no_value_makes_a_route_fail(agent, odd):
    id = {"skill_id": create(agent)["skill_id"]}
    lock, page = id | {"expected_version": 1}, {"pagination": {"limit": 1, "offset": 0}}
    turn = {"role": "tool_call", "content": "ls", "tool_call_id": "a", "timestamp": 1}
    requests = {
        "create": {"name": "new", "content": skill_file("new"), "metadata": {"a": 1}},
        "update": lock | {"content": skill_file("deploy")},
        "patch": lock | {"old_string": "Do", "new_string": "Do"},
        "files/write": lock | {"files": [file("a", "", "base64", mime_type="a/b")]},
        "files/remove": lock | {"paths": ["a"]},
        "files/read": id | {"path": "SKILL.md", "version": 1},
        "get-by-name": {"skill_name": "deploy"},
        "list": page | {"filters": {"name_prefix": "d", "owner_agent_id": "a"}},
        "search": {"query": "deploy"},
        "listing": {"query": "deploy", "char_budget": 100},
        "conversation/add": {"session_id": "s", "task_id": "t", "messages": [turn]},
    }
    for route, good in requests.items():
        for body in list(spoilt(good, odd))[1:]:
            with transaction.atomic():
                assert send(agent, route, **body)["code"] < 50000, (route, body)
                transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
def test_of_writers_at_once_one_wins(agent):
    barrier = Barrier(3)

    def at_once(route, body):
        def one(number):
            barrier.wait()
            try:
                return send(agent, route, **body, content=skill_file("deploy", f"{route} {number}"))
            finally:
                connections.close_all()

        with ThreadPoolExecutor(3) as pool:
            return sorted(pool.map(one, range(3)), key=lambda answer: answer["code"])

    created = at_once("create", {"name": "deploy"})
    assert [one["code"] for one in created] == [0, 42201, 42201]
    updated = at_once("update", {"skill_id": created[0]["data"]["skill_id"], "expected_version": 1})
    assert [one["code"] for one in updated] == [0, 40901, 40901]
    kept = read(agent, "get", created[0]["data"])
    assert (kept["version"], kept["description"]) == (2, updated[0]["data"]["description"])
