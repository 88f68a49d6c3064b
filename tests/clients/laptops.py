"""A person's machine: a scratch home, and programs that inherit nothing from this one."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.clients import installing
from tests.clients.isolation import assert_isolated
from tests.local.hubs import TIMEOUT

# The interpreter behind the virtual environment, which has nothing of the hub installed.
PYTHON = Path(sys.executable).resolve()


class Talk:
    """With a program that reads and writes a JSON object a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def say(self, **message: object) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def hear(self, **fields: object) -> dict:
        """The next message that has those fields."""
        for message in map(json.loads, self.process.stdout):
            if fields.items() <= message.items():
                return message
        raise AssertionError(f"It ended before {fields}:\n{self.process.stderr.read()}")


class Laptop:
    def __init__(self, home: Path) -> None:
        self.home = home
        (home / "tmp").mkdir(parents=True)
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": os.pathsep.join([str(installing.programs()), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
        }

    @contextmanager
    def _started(
        self, *command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Iterator[subprocess.Popen[str]]:
        assert_isolated()
        with subprocess.Popen(
            command,
            cwd=cwd or self.home,
            env=self.env | dict(env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            watchdog = threading.Timer(TIMEOUT, _kill, [process])
            watchdog.start()
            try:
                yield process
            except BaseException:
                _kill(process)
                raise
            finally:
                watchdog.cancel()

    @contextmanager
    def talking(
        self, *command: str, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Iterator[Talk]:
        with self._started(*command, cwd=cwd, env=env) as process:
            yield Talk(process)
            process.communicate()

    def run(
        self, *command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command, which has to succeed."""
        with self._started(*command, cwd=cwd, env=env) as process:
            stdout, stderr = process.communicate()
        assert process.returncode == 0, f"{command} failed:\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(command, 0, stdout, stderr)

    def node(self, script: Path, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        """Runs a script that may import the installed packages, and returns what it printed."""
        # Node looks for packages from where a module lies.
        copy = self.write(f"scripts/{script.name}", script.read_text())
        if not (modules := copy.with_name("node_modules")).exists():
            modules.symlink_to(installing.folder() / "node_modules")
        return self.run("node", copy, *arguments, env=env).stdout

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def checkout(self, remote: str, branch: str = "main") -> Path:
        """A working copy of that repository. Nothing is fetched."""
        path = self.home / "code" / Path(remote).stem
        if not path.exists():
            self.run("git", "init", "--quiet", path)
            self.run("git", "remote", "add", "origin", remote, cwd=path)
        self.run("git", "symbolic-ref", "HEAD", f"refs/heads/{branch}", cwd=path)
        return path


def _kill(process: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
