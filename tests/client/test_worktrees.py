"""What the command reads of a checkout, held against what git says."""

import pytest

from hub.client import worktrees
from hub.client.http import ClientError
from hub.client.ignoring import ignored_by
from hub.client.walking import File
from tests.code.gits import clone, commit, git, isolate, write

FILES = {"a.py": "a = 1\n", "pkg/b.py": "b = 1\n", "pkg/deep/c.py": "c = 1\n", "doc/d.py": "d\n"}
NAMES = ("x", "a.py", "A.py", "b.c", "#x", "!x", "x ", "[a]", "é.py", "a-b")
FOLDERS = ("", "a/", "a/b/", "a/b/a/", "b/", "a/a b/")
RULES = [
    *("*.py", "/a.py", "a/", "b", "/b/", "a/b", "a/*", "a/**", "**/b", "a/**/x", "**/a/*.py"),
    *("*\n!*/\n!*.py", "a/\n!a/x", "a/*\n!a/b", "*.py\n!/a.py", "!a.py\n*.py", "/*\n!/a"),
    *("#x", "\\#x", "\\!x", "x  ", "x\\ ", "?.py", "??.py", "[a-b].*", "[!a].py", "\\[a]", "[a"),
    *("[[:upper:]].py", "a[]-]b", "a b", "x\\", "\ufeffx\r\nb.c\r\n", "a**y", "a?b/"),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def shop(tmp_path, home):
    return clone(tmp_path / "shop", FILES)


def read(folder):
    """The paths that would be listed, and what would be said of the checkout."""
    tree = worktrees.open_worktree(folder)
    paths = {one.path.partition("/")[2] for one in worktrees.walk(tree) if isinstance(one, File)}
    return paths, worktrees.describe(tree)


def by_git(folder):
    return set(git(folder, "ls-files", "-zco", "--exclude-standard").split("\0")) - {""}


@pytest.mark.parametrize("place", ["", "a/"])
def test_patterns_ignore_what_they_do_in_git(tmp_path, place):
    paths = {folder + name for folder in FOLDERS for name in NAMES}
    folder = write(clone(tmp_path / "rules", {}), dict.fromkeys(paths, ""))
    for rules in RULES:
        write(folder, {f"{place}.gitignore": rules})
        expected, is_ignored = by_git(folder), ignored_by({place: rules.encode()})
        assert read(folder)[0] == expected, rules
        assert {path for path in paths if not is_ignored(path)} == expected & paths, rules


def test_every_file_of_rules_counts_and_a_tracked_file_is_never_ignored(shop, home):
    write(home, {".config/git/ignore": "mine.py\nback.py\n"})
    rules = {".gitignore": "pkg/\n!back.py\n", ".git/info/exclude": "local.py\n"}
    new = ("mine.py", "back.py", "local.py", "new.py", "pkg/new.py", "other.py")
    write(shop, rules | dict.fromkeys(new, ""))
    assert read(shop)[0] == by_git(shop) == {*FILES, ".gitignore", "back.py", "new.py", "other.py"}
    write(home, {"ignores": "other.py\n", ".gitconfig": '[core]\nexcludesFile = "~/ignores" ; all'})
    assert read(shop)[0] == by_git(shop) == {*FILES, ".gitignore", "back.py", "new.py", "mine.py"}


def test_says_where_it_is_from_without_credentials(shop):
    git(shop, "switch", "--create", "fix/tax")
    git(shop, "pack-refs", "--all")
    assert read(shop)[1] == {
        "repo": "https://example.com/acme/shop.git",
        "branch": "fix/tax",
        "default_branch": "main",
        "commit": git(shop, "rev-parse", "HEAD"),
        "dirty": "",
        "folder": "",
    }


@pytest.mark.parametrize("change", [{"a.py": "a = 2\n"}, {"a.py": None}, {"new.py": ""}])
def test_a_change_makes_it_dirty_staged_or_not(shop, change):
    assert not read(write(shop, FILES))[1]["dirty"]  # only touched
    assert read(write(shop, change))[1]["dirty"]
    git(shop, "add", "--all")
    assert read(shop)[1]["dirty"]


@pytest.mark.parametrize("option", ["--index-version=4", "--split-index", "--skip-worktree"])
def test_reads_each_form_of_the_index(shop, option):
    commit(shop, {".gitignore": "*.py\n"})
    git(shop, "update-index", option, "a.py")
    assert read(shop)[0] == {*FILES, ".gitignore"}


def test_reads_a_repository_that_uses_sha256(tmp_path):
    folder = clone(tmp_path / "new", FILES, "--object-format=sha256")
    paths, about = read(write(folder, FILES))
    assert (paths, about["dirty"]) == (set(FILES), "")
    assert about["commit"] == git(folder, "rev-parse", "HEAD")


def test_a_damaged_index_is_an_error(shop):
    write(shop, {".git/index": (shop / ".git/index").read_bytes()[:40]})
    with pytest.raises(ClientError, match="index"):
        read(shop)


def test_a_worktree_has_its_own_branch_and_files(shop, tmp_path):
    git(shop, "worktree", "add", "-b", "next", str(other := shop / "inside"))
    head = commit(other, {"e.py": ""})
    paths, about = read(other)
    assert (paths, about["branch"], about["commit"]) == ({*FILES, "e.py"}, "next", head)
    assert about["repo"] == read(shop)[1]["repo"]
    assert read(shop)[0] == set(FILES)


def test_leaves_out_links_and_submodules(shop, tmp_path):
    library = clone(tmp_path / "library", {"lib.py": ""})
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(library))
    (shop / "link.py").symlink_to(library / "lib.py")
    (shop / "linked").symlink_to(library)
    assert read(shop)[0] == {*FILES, ".gitmodules"}
    assert read(shop / "library")[0] == {"lib.py"}


def test_a_folder_that_its_repository_ignores_is_a_plain_one(shop):
    write(shop, {".gitignore": ".venv\n", ".venv/tool/x.py": ""})
    assert read(shop / ".venv/tool") == ({"x.py"}, {})


def test_runs_nothing_that_the_repository_names(shop, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    write(shop, {".git/hooks/post-index-change": script, ".gitattributes": "* filter=x\n"})
    (program := shop / ".git/hooks/post-index-change").chmod(0o755)
    for setting in ("core.fsmonitor", "filter.x.clean", "core.pager"):
        git(shop, "config", setting, str(program))
    assert read(write(shop, FILES))[0] == {*FILES, ".gitattributes"}
    assert not (tmp_path / "ran").exists()
    git(shop, "status")
    assert (tmp_path / "ran").exists()
