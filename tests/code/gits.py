"""Checkouts that git itself makes, with none of this machine's settings."""

import subprocess

REMOTE = "https://olive:plum-orchard@example.com/acme/shop.git"


def isolate(monkeypatch, home):
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)


def git(folder, *arguments):
    who = ("-c", "user.name=Olive", "-c", "user.email=olive@example.com")
    done = subprocess.run(["git", *who, *arguments], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().removesuffix("\n")


def write(folder, files):
    """A content of None removes the file."""
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def commit(folder, files):
    git(write(folder, files), "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


def clone(folder, files, *options):
    """As if it came from REMOTE."""
    folder.mkdir()
    git(folder, "init", "--initial-branch=main", "--template=", *options)
    git(folder, "remote", "add", "origin", REMOTE)
    git(folder, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    commit(folder, files)
    return folder
