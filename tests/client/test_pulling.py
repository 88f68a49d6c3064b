"""`skills pull` against a hub, and against a scripted server for what no hub would send."""

import hashlib
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from hub.cli import main
from hub.client import folders, pulled
from tests.cast import skill_file
from tests.servers import in_background

FIRST = {"SKILL.md": b"one", "scripts/run.sh": b"#!/bin/sh\n", "old/gone.md": b"old"}
SECOND = {"SKILL.md": b"two", "scripts/run.sh": b"#!/bin/sh\nls\n", "new.md": b"new"}


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path).removeprefix("/api/v1/")
        if path.startswith("assets/"):
            _, asset, _, file = path.split("/", 3)
            self.server.fetched.append(file)
            data = self.server.on_the_way(self.server.skills[asset][1][file])
        elif path == "me":
            data = json.dumps({"team": "acme", "user": "olive", "agent": "Builder"}).encode()
        else:
            rows = [
                {"id": asset, "name": name, "version": 1, "files": listed(files)}
                for asset, (name, files) in self.server.skills.items()
            ]
            data = json.dumps({"results": rows}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def listed(files):
    return [
        {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        for path, data in sorted(files.items())
    ]


@pytest.fixture
def hub(monkeypatch):
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Scripted)) as server:
        server.skills, server.fetched, server.on_the_way = {"a": ("deploy", FIRST)}, [], bytes
        monkeypatch.setenv("HUB_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HUB_KEY", "key")
        yield server


@pytest.fixture
def root(tmp_path):
    return tmp_path / "skills"


@pytest.fixture
def pull(root, capsys):
    def run(*flags, status=0):
        ended = main(["skills", "pull", str(root), *flags])
        said = "".join(capsys.readouterr())
        assert ended == status, said
        return said

    return run


def tree(folder):
    files = (one for one in folder.rglob("*") if one.is_file() and one.name != pulled.NAME)
    return {one.relative_to(folder).as_posix(): one.read_bytes() for one in files}


def stamps(folder):
    return {one: (one.lstat().st_ino, one.lstat().st_ctime_ns) for one in folder.rglob("*")}


def test_skills_arrive_as_imported(live_server, owner, agent, monkeypatch, root, pull):
    monkeypatch.setenv("HUB_URL", live_server.url)
    monkeypatch.setenv("HUB_KEY", agent.token)
    files = {
        "deploy/SKILL.md": skill_file("deploy").replace("\n", "\r\n").encode("utf-8-sig"),
        "deploy/assets/图 #1?%20.png": b"\x89PNG" + bytes(range(256)),
        "deploy/notes.txt": "部署\n".encode("utf-16"),
        "deploy/scripts/__init__.py": b"",
    }
    asset = owner.upload(files)["files"][0]["asset"]
    owner.add_skill("unbound")
    owner.put(f"/agents/Builder/bindings/{asset}", {"version": 1})
    owner.add_skill("deploy", body="Newer steps.")

    assert "added      deploy: version 1\n1 skill: 1 added.\n" in pull()
    assert tree(root) == files

    owner.put(f"/agents/Builder/bindings/{asset}")
    monkeypatch.setenv("HUB_KEY", owner.token)
    assert "Name the agent with --agent." in pull(status=1)
    assert "updated    deploy: version 2" in pull("--agent", "builder")
    assert tree(root)["deploy/SKILL.md"].endswith(b"Newer steps.\n")

    owner.delete(f"/agents/Builder/bindings/{asset}")
    assert "removed    deploy\n" in pull("--agent", "Builder")
    assert [one.name for one in root.iterdir()] == [pulled.NAME]


def test_the_list_holds_what_the_agent_reads_for_the_caller(owner, teammate, agent, other_agent):
    opened, closed = owner.add_skill("opened"), owner.add_skill("closed", open_to_agents=False)
    owner.post("/agents/Builder/bindings", {"assets": [opened, closed, owner.add_asset()]})
    files = listed({"SKILL.md": skill_file("opened").encode()})
    expected = [{"id": opened, "name": "opened", "version": 1, "files": files}]

    assert agent.list("/agents/Builder/skills") == owner.list("/agents/Builder/skills") == expected
    assert teammate.list("/agents/Builder/skills") == []
    other_agent.get("/agents/Builder/skills", status=403)

    owner.patch(f"/skills/{opened}/card", {"verify": "Run the checks."})
    assert agent.list("/agents/Builder/skills") == [expected[0] | {"version": 2}]


def test_a_second_run_fetches_and_changes_nothing(hub, root, pull):
    pull()
    before, hub.fetched = stamps(root), []
    assert "1 skill: 1 unchanged." in pull()
    assert (stamps(root), hub.fetched) == (before, [])


def test_scripts_are_executable_and_stay_so(hub, root, pull):
    pull()
    runs = {path: os.access(root / "deploy" / path, os.X_OK) for path in FIRST}
    assert runs == {"SKILL.md": False, "scripts/run.sh": True, "old/gone.md": False}
    (root / "deploy/old/gone.md").chmod(0o755)
    hub.skills["a"] = "deploy", FIRST | {"old/gone.md": b"changed"}
    pull()
    assert os.access(root / "deploy/old/gone.md", os.X_OK)


def test_only_what_was_pulled_is_updated_and_removed(hub, root, pull):
    pull()
    mine = {"scripts/mine.py": b"mine"}
    (root / "deploy/scripts/mine.py").write_bytes(b"mine")
    hub.skills["a"] = "deploy", SECOND
    pull()
    assert tree(root / "deploy") == SECOND | mine
    assert not (root / "deploy/old").exists()

    hub.skills = {}
    assert "1 skill: 1 removed." in pull()
    assert tree(root / "deploy") == mine
    assert "no bound skill" in pull()

    hub.skills["a"] = "deploy", FIRST
    assert "1 skill: 1 added." in pull()
    assert tree(root / "deploy") == FIRST | mine


@pytest.mark.parametrize("later", [FIRST, SECOND, None])
def test_an_edit_keeps_the_whole_skill_until_it_is_moved_away(hub, root, pull, later):
    pull()
    (root / "deploy/scripts/run.sh").write_bytes(b"edited")
    hub.skills = {"b": ("other", SECOND)} | ({"a": ("deploy", later)} if later else {})
    assert "refused    deploy: scripts/run.sh was edited here" in pull(status=1)
    assert tree(root / "deploy") == FIRST | {"scripts/run.sh": b"edited"}
    assert tree(root / "other") == SECOND

    (root / "deploy/scripts/run.sh").unlink()
    pull()
    assert tree(root / "deploy") == (later or {})


def test_an_edit_that_the_hub_has_taken_over_is_none(hub, root, pull):
    pull()
    (root / "deploy/SKILL.md").write_bytes(SECOND["SKILL.md"])
    hub.skills["a"] = "deploy", SECOND
    pull()
    assert tree(root / "deploy") == SECOND


def test_an_edit_during_the_download_is_kept(hub, root, pull):
    pull()
    hub.skills["a"] = "deploy", SECOND
    hub.on_the_way = lambda data: (root / "deploy/SKILL.md").write_bytes(b"edited") and data
    assert "SKILL.md was edited here" in pull(status=1)
    assert tree(root / "deploy") == FIRST | {"SKILL.md": b"edited"}


@pytest.mark.parametrize("mine", ["new.md", "new.md/inner.md"])
def test_a_new_file_does_not_replace_someones_own(hub, root, pull, mine):
    pull()
    (root / "deploy" / mine).parent.mkdir(exist_ok=True)
    (root / "deploy" / mine).write_bytes(b"mine")
    hub.skills["a"] = "deploy", SECOND
    assert f"{mine} was added here, and is in the way" in pull(status=1)
    assert tree(root / "deploy") == FIRST | {mine: b"mine"}


def test_a_folder_that_was_not_pulled_is_never_taken_over(hub, root, pull):
    (root / "deploy").mkdir(parents=True)
    (root / "deploy/SKILL.md").write_bytes(FIRST["SKILL.md"])
    assert "deploy: it is there already, and was not pulled" in pull(status=1)
    hub.skills = {}
    pull()
    assert tree(root) == {"deploy/SKILL.md": FIRST["SKILL.md"]}


def test_files_become_folders_and_back(hub, root, pull):
    for files in ({"a": b"1"}, {"a/b/c": b"2"}, {"a": b"3"}, {"A": b"3"}):
        hub.skills["a"] = "deploy", files
        pull()
        assert tree(root / "deploy") == files


@pytest.mark.parametrize("linked", ["deploy", "deploy/scripts", "deploy/SKILL.md"])
@pytest.mark.parametrize("later", [{"a": ("deploy", SECOND)}, {}])
def test_links_are_not_followed(hub, root, pull, tmp_path, linked, later):
    pull()
    (root / linked).rename(tmp_path / "outside")
    (root / linked).symlink_to(tmp_path / "outside")
    before, hub.skills = stamps(tmp_path), later
    assert "a link" in pull(status=1)
    assert stamps(tmp_path) == before


def test_unsafe_paths_refuse_their_skill_alone(hub, root, pull, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "WINDOWS", True)
    unsafe = ["../../out", str(tmp_path / "out"), "a//b", "./a", "a/", "..\\out", "C:/out", "a\0"]
    unsafe += [".git/config", "a/.G\u200cit/config", "\x1b[2J", "\ud800", "长" * 86]
    unsafe += ["aux.py", "a/COM1", "a:stream", "a.", "a /b", "GIT~1/config"]
    alike = [("a.md", "A.md"), ("\xe9", "e\u0301"), ("a", "a/b"), ("a/b", "A/c")]
    for number, paths in enumerate([*([one] for one in unsafe), *alike]):
        hub.skills[f"s{number}"] = f"s{number}", dict.fromkeys(["SKILL.md", *paths], b"x")
    said = pull(status=1)
    assert f"1 added, {len(unsafe) + len(alike)} refused." in said
    assert 'Windows does not allow the name "aux.py"' in said
    assert '"A.md" and "a.md" are one name on some disks' in said
    assert "\x1b" not in said
    assert tree(tmp_path) == {f"skills/deploy/{path}": data for path, data in FIRST.items()}


def test_any_name_gives_a_plain_folder(hub, root, pull):
    names = {
        "Code Guide": "code-guide",
        "../../up": "up",
        "..": "skill",
        "NUL": "nul-skill",
        pulled.NAME: "memory-hub-skills-json",
        "Cafe\u0301 部署": "caf\xe9-部署",
        "长" * 200: "长" * 66,
    }
    hub.skills = {f"s{at}": (name, {"SKILL.md": b"x"}) for at, name in enumerate(names)}
    pull()
    assert set(tree(root)) == {f"{name}/SKILL.md" for name in names.values()}


def test_a_namesake_does_not_take_the_folder(hub, root, pull):
    pull()
    hub.skills = {"b": ("Deploy", SECOND)} | hub.skills
    assert "1 added, 1 unchanged." in pull()
    assert (tree(root / "deploy"), tree(root / "deploy-fa34b1")) == (FIRST, SECOND)


def test_a_renamed_skill_keeps_its_folder_until_the_new_one_is_written(hub, root, pull):
    pull()
    hub.skills["a"] = "release", SECOND
    hub.on_the_way = lambda data: data[:-1]
    assert "release: new.md did not arrive whole" in pull(status=1)
    assert tree(root) == {f"deploy/{path}": data for path, data in FIRST.items()}
    hub.on_the_way = bytes
    assert "1 added, 1 removed." in pull()
    assert tree(root) == {f"release/{path}": data for path, data in SECOND.items()}


@pytest.mark.parametrize("writes", range(5))
@pytest.mark.parametrize("later", [FIRST, SECOND])
def test_a_run_that_is_cut_off_is_finished_by_the_next(hub, root, pull, writes, later):
    pull()
    hub.skills["a"] = "deploy", SECOND
    replace, left = folders.replace, list(range(writes))

    def cut_off(*args):
        if not left:
            (root / f"{folders.UNFINISHED}0").write_bytes(b"half")
            raise KeyboardInterrupt
        left.pop()
        replace(*args)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folders, "replace", cut_off)
        pull(status=130)
    hub.skills["a"] = "deploy", later
    pull()
    assert tree(root) == {f"deploy/{path}": data for path, data in later.items()}


def test_a_dry_run_writes_nothing(hub, root, pull):
    assert "1 skill: 1 added. This was a dry run" in pull("--dry-run")
    assert not root.exists()
    pull()
    before, hub.skills = stamps(root), {"b": ("other", SECOND)}
    assert "1 added, 1 removed." in pull("--dry-run")
    assert stamps(root) == before


def test_another_agents_folder_is_refused(hub, root, pull):
    pull()
    hub.skills = {}
    assert "holds the skills of acme/olive/builder" in pull("--agent", "Tester", status=1)
    assert tree(root / "deploy") == FIRST


@pytest.mark.parametrize(("folder", "path"), [("..", "mine"), ("deploy", "../../mine")])
def test_a_record_cannot_point_outside(hub, root, pull, tmp_path, folder, path):
    pull()
    (tmp_path / "mine").write_bytes(b"mine")
    record = json.loads((root / pulled.NAME).read_text())
    record["skills"][folder] = {"id": "x", "files": {path: [hashlib.sha256(b"mine").hexdigest()]}}
    (root / pulled.NAME).write_text(json.dumps(record))
    assert "is damaged" in pull(status=1)
    assert (tmp_path / "mine").read_bytes() == b"mine"


def test_a_file_in_place_of_the_folder_is_named(hub, root, pull):
    root.write_bytes(b"mine")
    assert pull(status=1) == f"{root} is not a folder.\n"
