"""Settings files as people save them: what is added, and that taking it out leaves the rest."""

import json
import tomllib
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.client.connecting import clients, edits
from hub.client.connecting.clients import CLIENTS
from hub.client.connecting.text import Unsafe

PROGRAM = ["/opt/my python/python3", '/home/李 O\'Neil "x"\\ #: [/memory-hub.py']
MOVED = ["/usr/bin/python3", "/home/new/memory-hub.py"]
READERS = {"json": json.loads, "toml": tomllib.loads, "yaml": yaml.safe_load}


def server(name: str) -> edits.Edit:
    return edits.for_client(CLIENTS[name])[0]


def hooks() -> edits.Edit:
    return edits.Hooks(CLIENTS["claude-code"], Path("settings.json"))


def is_subsequence(old: str, new: str) -> bool:
    letters = iter(new)
    return all(letter in letters for letter in old)


SAVED = [
    ("cursor", "{}"),
    ("cursor", '{"mcpServers":{"a":{"url":"http://x/*"}},"b":1.10}'),
    ("cursor", '{\r\n\t"mcpServers": {\r\n\t\t"a": {}\r\n\t}\r\n}\r\n'),
    ("cursor", '{\n    "mcpServers": {}\n}'),
    ("cursor", '{\n  "mcpServers": null\n}\n'),
    ("opencode", '// mine\n{\n  "theme": "x" // dark }\n  /* "mcp": {} */\n}\n'),
    ("opencode", '{\n  "mcp": {\n    "a": {"b": [1,],}, // last\n  },\n}\n'),
    ("opencode", '{\n  "mcp": {\n    // none yet\n  }\n}\n'),
    ("opencode", '{ "a": 1 /* b */ }'),
    ("openclaw", "{\n  gateway: { port: 0x10, note: 'it\\'s', },\n  mcp: { ttl: +.5 },\n}\n"),
    ("codex", 'model = "o3" # fast'),
    ("codex", '[mcp_servers]\r\n[mcp_servers.a]\r\nargs = [\r\n  "]", # [x]\r\n]\r\n\r\n'),
    ("codex", 'notes = """\n[mcp_servers.memory-hub]\n"" """\n[projects."/a.b"]\nx = {y = 1}\n'),
    ("codex", "mcp_servers.a.command = 'c:\\'\n[[skills.config]]\nat = 1979-05-27 07:32:00\n"),
    ("hermes", "# mine\nmodel:\n    default: x # y\n\n# mcp_servers:\n#   a: b\n"),
    ("hermes", "---\r\nmcp_servers:   # tools\r\n    a:\r\n        args:\r\n        - x\r\nz: 1"),
    ("hermes", "mcp_servers: {}  # none\nmodel: x\n"),
    ("hermes", "mcp_servers: null\n...\n"),
    (
        "hermes",
        'a: |\n  mcp_servers:\n  # "\nb: "x\nmcp_servers: y"\nc: [1,\n  it\'s]\nd:\n- e: f\n',
    ),
    ("hermes", "a: &x\n  url: http://h:1/#x\nmcp_servers:\n  b: *x\n  c:\n    <<: *x\n"),
    ("deepseek-harness", "[]\n"),
    ("deepseek-harness", "# mine\n- id: a\n  config:\n    key: !!js process.env.KEY\n"),
]


@pytest.mark.parametrize(("name", "saved"), SAVED)
def test_adding_keeps_every_character_and_removing_restores_them(name, saved):
    edit = server(name)

    merged = edit.add(saved, PROGRAM)

    assert edit.is_in(merged) and not edit.is_in(saved)
    kept = saved.replace(" null", "").replace(": {}  #", ":  #").replace("[]\n", "")
    assert is_subsequence(kept, merged)
    assert merged.count("\r\n") in (0, merged.count("\n"))
    assert edit.add(merged, PROGRAM) == merged
    assert edit.add(edit.add(saved, MOVED), PROGRAM) == merged
    assert edit.remove(merged, saved) == saved
    if name in ("codex", "hermes"):
        read = READERS[CLIENTS[name].language]
        before, after = read(saved), read(merged)
        assert after["mcp_servers"].pop("memory-hub")["args"] == [PROGRAM[1], "mcp", name]
        assert after == before | {"mcp_servers": before.get("mcp_servers") or {}}


def test_what_is_added_is_indented_like_its_neighbours():
    merged = server("workbuddy").add('{\n\t"a": 1 // one\n}\n', ["py", "memory-hub.py"])

    assert merged.startswith(
        '{\n\t"a": 1, // one\n\t"mcpServers": {\n\t\t"memory-hub": {\n\t\t\t"co'
    )


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("cursor", '{\n"a": "SECRET"\n"b": 2}', "line 3: not valid JSON, a comma or } is expected"),
        ("cursor", '{"a": "SECRET"', "line 1: the JSON ends too early"),
        ("cursor", '{}\n{"a": "SECRET"}', "line 2: there is more after the end"),
        ("cursor", "[]", "the file should be an object"),
        ("cursor", '{"mcpServers": []}', "`mcpServers` should be an object"),
        ("cursor", '{"mcpServers": {},\n"mcpServers": {}}', "line 2: `mcpServers` is there twice"),
        ("codex", 'mcp_servers = {a = {key = "SECRET"}}', "`mcp_servers` should be a table under"),
        ("codex", "[mcp_servers]\nmemory-hub.url = 'SECRET'", "line 2: `mcp_servers.memory-hub`"),
        ("codex", "[[mcp_servers]]\n", "should be a table under"),
        ("codex", 'a = 1\nb = "SECRET\n', "line 2: not valid TOML"),
        ("codex", "a = 1\nb = SECRET\nc = 1\n", "line 2: not valid TOML"),
        ("hermes", "mcp_servers: {a: SECRET}", "`mcp_servers` should be indented lines"),
        ("hermes", "mcp_servers: &x\n  a: b\n", "without braces or an anchor"),
        ("hermes", "a: b\n---\nc: SECRET\n", "line 2: only one document"),
        ("hermes", "a:\n\tb: SECRET\n", "line 2: YAML cannot be indented with tabs"),
        ("hermes", '{"a": "SECRET"}', "`name: value` is expected"),
        ("hermes", 'a: "SECRET\n', "line 1: not valid YAML"),
        ("hermes", "mcp_servers:\n  - a\n", "line 2: `name: value` is expected"),
        ("deepseek-harness", "a: SECRET\n", "a list item that starts with a dash is expected"),
        ("deepseek-harness", "- insert:\n  - id: memory-hub\n", "already inserts a plugin"),
    ],
)
def test_what_cannot_be_edited_safely_is_refused_without_quoting_it(name, saved, cause):
    with pytest.raises(Unsafe) as refusal:
        server(name).add(saved, PROGRAM)

    assert cause in str(refusal.value)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("name", [name for name in CLIENTS if name != "deepseek-harness"])
def test_a_snippet_pasted_by_hand_is_replaced_and_later_put_back(name):
    edit, read = server(name), READERS[CLIENTS[name].language]
    saved = clients.snippets(name, "https://hub.example/")[0].text + "\n"
    assert "https://hub.example/mcp" in str(read(saved))

    merged = edit.add(saved, PROGRAM)

    assert edit.replaces(saved)
    assert "hub.example" not in merged and "mcp" in str(read(merged))
    assert edit.remove(merged, saved) == saved


def test_what_the_person_set_on_our_server_outlasts_a_new_python():
    edit = server("codex")
    mine = 'enabled = false\n\n[mcp_servers.memory-hub.tools.recall]\napproval_mode = "approve"\n'

    text = edit.add(edit.add("", PROGRAM) + mine + "\n# next\n[tui]\n", MOVED)

    assert text == edit.add("", MOVED) + mine + "\n# next\n[tui]\n"
    assert edit.remove(text, "") == "\n# next\n[tui]\n"


def test_ours_is_found_after_hermes_has_written_its_file_anew():
    edit = server("hermes")
    data = yaml.safe_load(edit.add("model: x\n", PROGRAM))
    data["mcp_servers"]["other"] = {"args": ["a"]}

    rewritten = yaml.safe_dump(data, width=20)

    assert yaml.safe_load(edit.add(rewritten, PROGRAM)) == data
    del data["mcp_servers"]["memory-hub"]
    assert yaml.safe_load(edit.remove(rewritten, "model: x\n")) == data


def test_deepseek_harness_gets_both_plugins_and_loses_no_other():
    edit = server("deepseek-harness")
    merged = edit.add("", PROGRAM)

    [patch] = yaml.safe_load(merged)

    assert patch["insert"][0]["config"]["args"] == [PROGRAM[1], "mcp", "deepseek-harness"]
    assert patch["insert"][1]["config"]["configPath"].endswith('"/.dsh/memory-hub-hooks.json')
    with pytest.raises(Unsafe, match="holds more"):
        edit.remove(merged + "    - id: mine\n", "")


def test_hooks_go_after_the_persons_own_and_come_out_from_between_them():
    own = {"type": "command", "command": "say done"}
    saved = json.dumps({"hooks": {"Stop": [{"hooks": [own]}], "PreCompact": []}}, indent=2)
    data = json.loads(hooks().add(saved, PROGRAM))
    assert data["hooks"]["Stop"][0] == {"hooks": [own]}
    data["hooks"]["Stop"].append({"hooks": [own, own]})
    data["hooks"]["SessionEnd"][0]["hooks"].append(own)

    left = json.loads(hooks().remove(hooks().add(json.dumps(data), MOVED), saved))

    assert left["hooks"] == {
        "Stop": [{"hooks": [own]}, {"hooks": [own, own]}],
        "PreCompact": [],
        "SessionEnd": [{"hooks": [own]}],
    }


WORDS = st.text("ab李 \n\"'\\#/*:-,[]{}|>&", max_size=12) | st.just("mcp_servers")
VALUES = st.recursive(
    WORDS | st.integers(0, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
NAMES = st.text('ab李 ."#:', min_size=1, max_size=4)
TABLES = st.dictionaries(NAMES, VALUES, max_size=3)


def as_toml(data: dict) -> str:
    def inline(value) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{inline(k)} = {inline(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(inline, value)) + "]"
        return json.dumps(value, ensure_ascii=False)

    def lines(table: dict) -> str:
        return "".join(f"{inline(k)} = {inline(v)} # ]\n" for k, v in table.items())

    rest = {name: value for name, value in data.items() if name != "mcp_servers"}
    servers = f"[mcp_servers]\n{lines(data['mcp_servers'])}" if "mcp_servers" in data else ""
    return lines(rest) + servers


@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(
    name=st.sampled_from(["cursor", "codex", "hermes"]),
    others=TABLES,
    servers=st.none() | TABLES,
    indent=st.sampled_from([None, 2, 4]),
    style=st.sampled_from([None, "|", '"']),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_merging_adds_one_server_and_undoing_gives_the_same_bytes(
    name, others, servers, indent, style, end
):
    client = CLIENTS[name]
    edit, read, [under] = edits.Server(client, Path()), READERS[client.language], client.under
    data = {"model": "x"} | ({} if servers is None else {under: servers}) | others
    if name == "cursor":
        saved = json.dumps(data, indent=indent)
    elif name == "codex":
        saved = as_toml(data)
    else:
        saved = yaml.safe_dump(data, indent=indent, default_style=style, width=20, sort_keys=False)
    saved = saved.replace("\n", end)

    merged = edit.add(saved, PROGRAM)

    after = read(merged)
    assert after[under].pop("memory-hub")["command"] == PROGRAM[0]
    assert after == {under: {}} | data
    assert edit.add(merged, PROGRAM) == merged
    assert edit.remove(merged, saved) == saved
