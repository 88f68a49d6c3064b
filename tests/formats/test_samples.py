"""The readers on real files, from the folder that HUB_SAMPLES names."""

import os
from functools import partial
from pathlib import Path

import pytest

from assets.kinds.skill.manifest import read_manifest
from hub.importers.formats import claude_code
from hub.importers.uploads import Upload
from hub.text.decoding import decode

SAMPLES = Path(os.environ.get("HUB_SAMPLES", ""))
pytestmark = pytest.mark.skipif(not os.environ.get("HUB_SAMPLES"), reason="HUB_SAMPLES is unset")


def upload(path: Path) -> Upload:
    return Upload(path.name, path.stat().st_size, partial(path.open, "rb"))


def test_only_claude_code_sessions_match():
    files = [path for path in SAMPLES.rglob("*") if path.is_file()]
    assert {path for path in files if claude_code.matches(upload(path))} == set(
        (SAMPLES / "claude-code").iterdir()
    )


@pytest.mark.parametrize(
    ("name", "prompts", "replies"),
    [("edit-session", 1, 10), ("thinking", 1, 2), ("duplicates", 2, 3), ("subagent-warmup", 0, 0)],
)
def test_turns(name, prompts, replies):
    transcript = claude_code.read(upload(SAMPLES / "claude-code" / f"{name}.jsonl"))
    roles = [message.role for each in transcript.conversations for message in each.messages]
    assert (roles.count("user"), roles.count("assistant")) == (prompts, replies)
    assert transcript.warnings == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "gb18030"])
def test_every_skill_reads_in_any_encoding(encoding):
    paths = list((SAMPLES / "skills").rglob("SKILL.md"))
    assert paths
    for path in paths:
        text = path.read_bytes().decode()
        assert decode(text.encode(encoding)) == text
        manifest = read_manifest(text, path.parent.name)
        assert manifest.description
        assert manifest.body
        assert text.endswith(manifest.body)
