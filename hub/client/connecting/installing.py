"""The copy of `hub.client` that clients run. It outlasts the download or the virtual environment
that it came from, and as a plain folder it has its bytecode cached for whichever Python runs it."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from hub.client import bundle, credentials, launcher
from hub.client.connecting import files
from hub.client.http import ClientError

# Names that an upgrade keeps.
_LASTING = ("/usr/bin/python3", "/opt/homebrew/bin/python3", "/usr/local/bin/python3")
_LAUNCHER = """\
# Written by `memory-hub connect`. Clients start their hooks and MCP servers with few of the
# person's variables, so those that lead to the key and the certificates are set here.
import os
import sys

os.environ.update({variables})
sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), {code!r}))
import launch
"""


def program() -> list[str]:
    """-I keeps a project's modules and PYTHONPATH out, and -S saves time."""
    return [interpreter(), "-I", "-S", str(launcher.path())]


def interpreter() -> str:
    own = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    if os.name == "nt":
        return str(own)
    lasting = [name for name in _LASTING if Path(name).exists()]
    for name in lasting:
        if Path(name).resolve() == own:
            return name
    oldest = min(sys.version_info[:2], (3, 11))
    for name in lasting:
        if sys.platform == "darwin" and name == _LASTING[0]:
            continue  # a stub, which may offer to install Xcode
        if not _failure([name, "-ISc", f"import ssl, sys; assert sys.version_info >= {oldest}"]):
            return name
    return str(own)


class Copy:
    def __init__(self) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(bundle.build()))
        self._names = [name for name in self._archive.namelist() if not name.endswith(".pyc")]
        content = b"".join(name.encode() + self._archive.read(name) for name in self._names)
        self._code = launcher.folder() / f"code-{hashlib.sha256(content).hexdigest()[:12]}"

    def is_installed(self) -> bool:
        there = launcher.path().is_file() and (self._code / "launch.py").is_file()
        return there and launcher.path().read_bytes() == self._launcher()

    def install(self, python: str) -> None:
        """A hook that starts meanwhile runs the old code or the new, never a mix."""
        try:
            launcher.folder().mkdir(parents=True, exist_ok=True)
            if not (self._code / "launch.py").is_file():
                self._unpack(python)
            files.write(launcher.path(), self._launcher())
        except OSError as error:
            place = launcher.folder()
            raise ClientError(f"Could not copy the program to {place}: {error}.") from error
        older = sorted(set(launcher.folder().glob("code-*")) - {self._code}, key=os.path.getmtime)
        for one in older[:-1]:  # the last may still be running
            shutil.rmtree(one, ignore_errors=True)

    def _unpack(self, python: str) -> None:
        with tempfile.TemporaryDirectory(dir=launcher.folder()) as scratch:
            draft = Path(scratch) / "code"
            self._archive.extractall(draft, self._names)
            # As a module that is imported, it is cached too.
            (draft / "__main__.py").rename(draft / "launch.py")
            if failure := _failure([python, "-IS", "-m", "compileall", "-q", str(draft)]):
                raise ClientError(f"{python} cannot run the program: {failure}")
            shutil.rmtree(self._code, ignore_errors=True)
            draft.rename(self._code)

    def _launcher(self) -> bytes:
        usual = {
            "XDG_CONFIG_HOME": ".config",
            "XDG_DATA_HOME": ".local/share",
            "XDG_STATE_HOME": ".local/state",
        }
        variables = {
            name: str(credentials.own_folder(name, default).parent)
            for name, default in usual.items()
        }
        trust = ("SSL_CERT_FILE", "SSL_CERT_DIR")
        variables |= {
            name: str(Path(os.environ[name]).absolute()) for name in trust if os.environ.get(name)
        }
        return _LAUNCHER.format(variables=ascii(variables), code=self._code.name).encode()


def remove() -> None:
    launcher.path().unlink(missing_ok=True)
    for code in launcher.folder().glob("code-*"):
        shutil.rmtree(code, ignore_errors=True)
    files.remove_if_empty(launcher.folder())


def _failure(command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    said = (done.stdout + done.stderr).decode(errors="replace").strip()
    return (said.rpartition("\n")[2] or "it failed") if done.returncode else ""
