"""Find the git remote of the folder that a session was held in.

Git's files are only read. Git itself is never run, as a repository's settings can name programs.
"""

import functools
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

_HEAD = 4 * 1024 * 1024  # of a session: its first prompt may hold an image
_MAX_GIT_FILE = 1024 * 1024
_CWD = re.compile(r'(?<!\\)"cwd"\s?:\s?("(?:[^"\\]|\\.){1,2000}")')
_SECTION = re.compile(r'\[\s*remote\s+"(.*)"\s*\]', re.IGNORECASE)
_URL = re.compile(r"(?:https?|ssh|git|git\+ssh)://(?:[^/]*@)?([^/@\s]+)/([^?#\s]+)")
_SCP = re.compile(r"(?:[^/]*@)?([^/@:\s]{2,}):(?!//)([^?#@\s]+)")


def remotes(files: Iterable[Path]) -> dict[str, str]:
    """By working directory, for the sessions in these files and ZIPs."""
    found = {cwd: remote_of(cwd) for file in files for cwd in _folders(file)}
    return {cwd: remote for cwd, remote in found.items() if remote}


def _folders(file: Path) -> set[str]:
    found: set[str] = set()
    # The hub says what is wrong with a file.
    with suppress(Exception), file.open("rb") as stream:
        if stream.read(4) != b"PK\x03\x04":
            stream.seek(0)
            return set(_first_folder(stream))
        with zipfile.ZipFile(stream) as archive:
            for entry in archive.infolist():
                if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    with suppress(Exception), archive.open(entry) as inner:
                        found.update(_first_folder(inner))
    return found


def _first_folder(stream: IO[bytes]) -> Iterator[str]:
    head = stream.read(64 * 1024)
    encoding = json.detect_encoding(head[:4])
    if not head.decode(encoding, "replace").lstrip().startswith("{"):
        return
    found = _CWD.search(head.decode(encoding, "replace"))
    found = found or _CWD.search((head + stream.read(_HEAD)).decode(encoding, "replace"))
    if found:
        yield json.loads(found[1])


@functools.cache
def remote_of(cwd: str) -> str:
    """Without credentials; "" if the folder is gone, or in no checkout with one clear remote."""
    # A worktree that Claude Code made is often gone, but lay inside its checkout.
    folder = Path(re.split(r"[/\\]\.claude[/\\]worktrees[/\\]", cwd)[0])
    with suppress(OSError, ValueError, RuntimeError):
        if _is_local(folder) and folder.is_dir():
            for above in (folder := folder.resolve(), *folder.parents):
                if (above / ".git").exists():
                    return _without_credentials(_url(_common_folder(above / ".git") / "config"))
    return ""


def _is_local(path: Path) -> bool:
    """To look at a network share would sign in to it."""
    return path.is_absolute() and not str(path).startswith(("//", "\\\\"))


def _read(path: Path) -> str:
    if not (_is_local(path) and path.is_file()):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MAX_GIT_FILE)


def _common_folder(git: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the real folder."""
    if git.is_file():
        git = git.parent / _read(git).removeprefix("gitdir:").strip()
    return git / _read(git / "commondir").strip()


def _url(config: Path) -> str:
    urls: dict[str, str] = {}
    remote = None
    for line in map(str.strip, _read(config).split("\n")):
        if line.startswith("["):
            remote = found[1] if (found := _SECTION.match(line)) else None
            continue
        name, _equals, value = line.partition("=")
        if remote and name.strip().lower() == "url":
            urls.setdefault(remote, value.strip().strip('"'))
    return urls.get("origin") or (urls.popitem()[1] if len(urls) == 1 else "")


def _without_credentials(url: str) -> str:
    """A path on this machine names nothing that others know."""
    found = len(url) <= 480 and (_URL.match(url) or _SCP.fullmatch(url))
    return f"ssh://{found[1]}/{found[2].lstrip('/')}" if found else ""


def public(given: str) -> str:
    """What a person named as the repo, less any credentials."""
    return _without_credentials(given.strip()) or given
