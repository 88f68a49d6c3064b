import pytest

from hub.text.tools import read_call, read_result

PATCH = "*** Begin Patch\r\n*** Update File: a.py\r\n*** Move to: b.py\n+*** Add File: no\n*** End"


@pytest.mark.parametrize(
    ("name", "arguments", "done"),
    [
        ("Bash", {"command": "make\0 "}, [("command", "make")]),
        ("exec_command", '{"cmd": "make"}', [("command", "make")]),
        ("functions.shell", {"command": ["/bin/zsh", "-lc", "a && b"]}, [("command", "a && b")]),
        (
            "shell",
            {"command": ["git", "commit", "-m", "a b"]},
            [("command", "git commit -m 'a b'")],
        ),
        ("NotebookEdit", {"notebook_path": "a.ipynb"}, [("edit", "a.ipynb")]),
        ("mcp__files__write_file", {"path": "a.py"}, [("edit", "a.py")]),
        ("str_replace_editor", {"command": "create", "path": "a.py"}, [("edit", "a.py")]),
        ("apply_patch", PATCH, [("edit", "a.py"), ("edit", "b.py")]),
        ("apply_patch", {"input": PATCH}, [("edit", "a.py"), ("edit", "b.py")]),
        ("shell", {"command": ["apply_patch", PATCH]}, [("edit", "a.py"), ("edit", "b.py")]),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, []),
        ("Read", {"file_path": "a.py"}, []),
        ("Grep", {"pattern": "x", "path": "src"}, []),
        ("Bash", '{"command": "bro', []),
        ("Bash", {"command": [1]}, []),
        ("Write", None, []),
    ],
)
def test_what_a_call_did(name, arguments, done):
    assert read_call(name, arguments) == done


@pytest.mark.parametrize(
    ("output", "is_error", "result"),
    [
        ("3 passed", None, (None, "3 passed")),
        ("error: none", False, (True, "error: none")),
        ([{"type": "text", "text": "no"}, {"type": "image"}], True, (False, "no")),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", None, (True, "Exit code: 1")),
        ("Chunk ID: a\nProcess exited with code 2\nOutput:\nno", None, (False, "no")),
        ("Process running with session ID 7\nOutput:\nExit code: 0", None, (None, "Exit code: 0")),
        ('{"output": "no", "metadata": {"exit_code": 1}}', None, (False, "no")),
        ('{"exit_code": 1}', False, (True, '{"exit_code": 1}')),
        ('{"name": "shop"}', None, (None, '{"name": "shop"}')),
        ({"stdout": "a", "stderr": "b", "returncode": 0}, None, (True, "a\nb")),
        ({"stdout": "a", "interrupted": True}, False, (False, "a")),
        ({"content": "no", "success": False}, None, (False, "no")),
        ("Command running in background", False, (None, "Command running in background")),
        (None, None, (None, "")),
    ],
)
def test_success_comes_only_from_a_flag_or_an_exit_code(output, is_error, result):
    assert read_result(output, is_error) == result
