import json

import pytest

from assets.kinds.skill.manifest import Manifest, read_manifest
from hub.errors import Invalid

FRONT = "---\nname: deploy\ndescription: >\n  Ship the\n  app\n---\n"
BODY = "# Deploy\n\n---\n\n```sh\nmake\n```\n"


def with_front(front: str, folder: str = "deploy") -> Manifest:
    return read_manifest(f"---\n{front}\n---\nBody\n", folder)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize("preamble", ["", "\ufeff", "\n\n", "<!-- generated -->\n"])
def test_a_plain_skill(ending, preamble):
    manifest = read_manifest((preamble + FRONT + BODY).replace("\n", ending), "lib/deploy")
    assert manifest == Manifest("deploy", "Ship the app", BODY.replace("\n", ending), {}, [])


@pytest.mark.parametrize("text", [f"```yaml\n{FRONT}```\n{BODY}", f"````md\n{FRONT}{BODY}````\n"])
def test_front_matter_in_a_code_fence(text):
    manifest = read_manifest(text, "")
    assert (manifest.name, manifest.body) == ("deploy", BODY)
    assert "code fence" in manifest.warnings[0]


def test_other_fields_are_json_and_as_written():
    manifest = with_front(
        "version: 1.10\ntier: 2\nrate: 0.5\nland: NO\nbeta: true\nday: 2025-01-02\nx: .nan\n"
        'tools: [Read, ~]\nmetadata: {1: "a\\0b\\ud800"}\ncall: !!python/name:len x'
    )
    assert manifest.fields == {
        "version": "1.10",
        "tier": 2,
        "rate": 0.5,
        "land": "NO",
        "beta": True,
        "day": "2025-01-02",
        "x": ".nan",
        "tools": ["Read", None],
        "metadata": {"1": "ab\ufffd"},
        "call": "x",
    }


def test_invalid_yaml_is_read_line_by_line():
    manifest = with_front('name: "deploy"\ndescription: Use when: it\n  ships\ntags:\n- a\n- b')
    assert (manifest.name, manifest.description) == ("deploy", "Use when: it ships")
    assert manifest.fields == {"tags": ["a", "b"]}
    assert "not valid YAML (its line 2)" in manifest.warnings[0]


@pytest.mark.parametrize(
    "excess",
    [
        "a0: &a0 x\n" + "\n".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12)),
        f"a: &a {'x' * 30_000}\nb: [{'*a, ' * 5000}]",
        "a: &a [*a]",
        "a: " + "[" * 5000 + "]" * 5000,
        "a: " + "x" * 100_000,
    ],
    ids=["aliases", "aliased text", "cycle", "depth", "size"],
)
def test_yaml_cannot_blow_up(excess):
    manifest = with_front(f"name: deploy\ndescription: Ship\n{excess}")
    assert manifest.name == "deploy"
    assert len(json.dumps(manifest.fields)) < 2 * len(excess) + 100
    assert "too large or too deeply nested" in manifest.warnings[0]


def test_without_front_matter_the_folder_and_first_paragraph_stand_in():
    text = "# Title\n\n```\ncode\n```\n\nShips the\napp.\n\n---\nname: no\n---\n"
    manifest = read_manifest(text, "deploy")
    assert (manifest.name, manifest.description, manifest.body) == (
        "deploy",
        "Ships the app.",
        text,
    )
    assert len(manifest.warnings) == 3
    assert read_manifest(text, "").name == "Title"


def test_an_opening_rule_is_not_front_matter():
    text = "---\nShips the app.\n---\nMore"
    assert read_manifest(text, "deploy").body == text


def test_front_matter_that_is_never_closed():
    manifest = read_manifest("---\nname: deploy\ndescription: Ship\n\nBody", "")
    assert (manifest.name, manifest.description, manifest.body) == ("deploy", "Ship", "Body")
    assert "no closing" in manifest.warnings[0]


@pytest.mark.parametrize(
    ("declared", "name", "warning"),
    [
        ("Deploy Guide", "Deploy Guide", "breaks the spec"),
        ('"a\\nb"', "a b", "breaks the spec"),
        ("a" * 300, "a" * 200, "breaks the spec"),
        ("[draft]", "[draft]", "breaks the spec"),
        ("007", "007", "differs from that of its folder"),
        ("", "deploy", "no name"),
    ],
)
def test_a_name_is_kept_as_declared(declared, name, warning):
    manifest = with_front(f"name: {declared}\ndescription: Ship")
    assert manifest.name == name
    assert [warning in given for given in manifest.warnings] == [True]


def test_a_long_description_is_kept_whole():
    manifest = with_front(f"name: deploy\ndescription: {'x' * 1100}")
    assert len(manifest.description) == 1100
    assert "1,100 characters" in manifest.warnings[0]


def test_an_empty_file_is_refused():
    with pytest.raises(Invalid, match="empty"):
        read_manifest("\ufeff \n", "deploy")
