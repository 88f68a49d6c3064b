import json
import shutil
import subprocess
import zipfile

import pytest

from assets.scopes import normalise_repo
from hub.client.checkouts import public, remote_of, remotes

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git to make checkouts")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    def make(path, **urls):
        (folder := tmp_path / path).mkdir(parents=True)
        git(folder, "init")
        for name, url in urls.items():
            git(folder, "remote", "add", name, url)
        return folder

    return make


def git(folder, *arguments):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def repo(folder):
    return normalise_repo(remote_of(str(folder)))


def test_worktrees_agree_and_namesakes_do_not(checkout, tmp_path):
    main = checkout(
        "ours/shop", fork="git@example.com:me/shop", origin="git@example.com:acme/shop.git"
    )
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", str(tmp_path / "wt-a"))
    (main / "src").mkdir()
    same = [main, main / "src", tmp_path / "wt-a", main / ".claude/worktrees/gone"]
    assert {repo(folder) for folder in same} == {"example.com/acme/shop"}
    assert (
        repo(checkout("theirs/shop", up="https://example.com/rival/shop"))
        == "example.com/rival/shop"
    )


def test_no_repo_is_better_than_a_guess(checkout):
    outer = checkout("outer", origin="https://example.com/acme/outer")
    unclear = [
        checkout("outer/inner"),
        checkout("two", a="https://example.com/a/a", b="https://example.com/b/b"),
        checkout("local", origin="/srv/git/shop"),
        outer / "deleted",
        "relative",
        "nul\0",
    ]
    assert {repo(folder) for folder in unclear} == {""}


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@example.com/acme/shop.git",
        "https://me:hunter2@x@example.com:8443/acme/shop?token=hunter2",
        "hunter2@example.com:acme/shop",
    ],
)
def test_credentials_stay_on_the_machine(checkout, url):
    for remote in (remote_of(str(checkout("shop", origin=url))), public(url)):
        assert "hunter2" not in remote
        assert normalise_repo(remote) == "example.com/acme/shop"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_folders_of_loose_and_zipped_sessions_are_found(checkout, tmp_path, encoding):
    def session(name):
        cwd = str(checkout(name, origin=f"https://example.com/acme/{len(name)}"))
        lines = [{"type": "summary", "summary": '"cwd": "/"' * 10_000}, {"cwd": cwd}]
        return "\r\n".join(map(json.dumps, lines)).encode(encoding)

    (tmp_path / "a.jsonl").write_bytes(session("商店"))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("b.jsonl", session("shop"))
    assert remotes(tmp_path / name for name in ("a.jsonl", "b.zip", "gone")) == {
        str(tmp_path / "商店"): "ssh://example.com/acme/2",
        str(tmp_path / "shop"): "ssh://example.com/acme/4",
    }
