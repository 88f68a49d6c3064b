import os
from pathlib import Path

import pytest

from hub.client import walking
from hub.client.walking import File, LeftOut, batches, units, walk


@pytest.fixture
def lib(tmp_path):
    for path in ("lib/b.jsonl", "lib/a/SKILL.md", "lib/.git/HEAD", "lib/.DS_Store", "outside"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text("text")
    return tmp_path / "lib"


@pytest.mark.parametrize(
    ("inside", "target", "paths"),
    [
        ("", ".", ["lib/a/SKILL.md", "lib/b.jsonl"]),
        ("a", "..", ["lib/a/SKILL.md", "lib/b.jsonl"]),
        ("", "a/", ["a/SKILL.md"]),
        ("a", "SKILL.md", ["a/SKILL.md"]),
        ("", "b.jsonl", ["b.jsonl"]),
    ],
)
def test_paths_begin_with_the_name_of_what_is_imported(lib, monkeypatch, inside, target, paths):
    monkeypatch.chdir(lib / inside)
    assert [found.path for found in walk(Path(target))] == paths


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("../outside", "out of the imported folder"),
        (".", "back to a folder above"),
        ("gone", "nowhere"),
        ("link", "nowhere"),
        (".git/HEAD", "never imported"),
    ],
)
def test_links_that_are_not_followed(lib, target, reason):
    (lib / "link").symlink_to(target)
    *_, found = walk(lib)
    assert (found.path, found.result) == ("lib/link", "skipped")
    assert reason in found.detail


def test_a_link_that_stays_inside_is_followed(lib):
    (lib / "link").symlink_to("a")
    assert File("lib/link/SKILL.md", lib / "a/SKILL.md", 4) in walk(lib)


def test_a_pipe_is_not_opened(lib):
    os.mkfifo(lib / "pipe")
    assert LeftOut("lib/pipe", "skipped", "It is not a regular file.") in walk(lib)


@pytest.mark.parametrize(("limit", "value"), [("BATCH_FILES", 2), ("BATCH_BYTES", 20)])
def test_batches_never_split_a_skill(monkeypatch, limit, value):
    monkeypatch.setattr(walking, limit, value)
    paths = ["l/1", "l/a/A", "l/a/b/skill.md", "l/a/c/2", "l/a/skill.md", "l/z"]
    found = batches(units([File(path, Path(path), 10) for path in paths]))
    assert [[file.path for unit in batch for file in unit] for batch in found] == [
        ["l/1"],
        ["l/a/A", "l/a/b/skill.md", "l/a/c/2", "l/a/skill.md"],
        ["l/z"],
    ]
