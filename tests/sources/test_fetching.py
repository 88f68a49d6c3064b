"""Reading a repository's files, with no database."""

import random
import stat
import threading

import pytest
from dulwich.objects import Tree

from hub.sources.git.addresses import Address, read_address
from hub.sources.git.failures import FetchFailed
from hub.sources.git.fetching import remote
from hub.sources.git.trees import File
from tests.sources.serving import SUBMODULE, Link

TOKEN = "plum-orchard-seventeen"


def fetch(address, **fields):
    """Each path's bytes, or why it was left out."""
    with remote(Address(address, **fields) if isinstance(address, str) else address) as repository:
        entries = repository.fetch(repository.tip(), whole_folder_of=("skill.md",)).entries
        return {one.path: one.read() if isinstance(one, File) else one.reason for one in entries}


def failure(address, **fields):
    with pytest.raises(FetchFailed) as raised:
        fetch(address, **fields)
    return raised.value.message


def test_gives_the_bytes_of_the_newest_commit(server):
    server.commit({"old.md": "Gone"})
    files = {"a.md": b"One\r\n", "img/logo.png": bytes(range(256)), "empty": b""}
    server.commit(files)
    assert fetch(server.url) == fetch(f"{server.url}.git") == files


def test_reads_names_from_macos_and_chinese_windows(server):
    server.commit({"cafe\u0301/menu.md": "A", "部署手册和发布流程.md".encode("gb18030"): "B"})
    assert fetch(server.url) == {"café/menu.md": b"A", "部署手册和发布流程.md": b"B"}
    assert fetch(server.url, folder="café") == {"menu.md": b"A"}


def test_a_branch_a_tag_a_commit_and_a_folder(server):
    server.tag("v1", server.commit({"docs/a.md": "First"}))
    newest = server.commit({"docs/a.md": "Second", "docs/b.md": "B", "README.md": "R"})
    server.commit({"docs/a.md": "Next"}, branch="release/2")
    assert fetch(server.url, folder="docs") == {"a.md": b"Second", "b.md": b"B"}
    assert fetch(server.url, branch="v1") == {"docs/a.md": b"First"}
    assert fetch(server.url, branch=newest, folder="docs/b.md") == {"b.md": b"B"}
    assert fetch(read_address(f"{server.url}/tree/release/2/docs")) == {"a.md": b"Next"}


def test_the_page_of_a_manifest_stands_for_its_folder(server):
    server.commit({"deploy/SKILL.md": "S", "deploy/run.sh": "R", "other.md": "O"})
    address = read_address(f"{server.url}/blob/main/deploy/SKILL.md")
    assert fetch(address) == {"SKILL.md": b"S", "run.sh": b"R"}


def test_the_only_branch_is_the_default(server):
    server.commit({"a.md": "A"}, branch="trunk")
    assert fetch(server.url) == {"a.md": b"A"}
    server.commit({"a.md": "B"}, branch="next")
    assert failure(server.url) == (
        "The repository has no default branch. Name one. Its branches include: trunk, next."
    )


def test_links_submodules_and_lfs_pointers_are_left_out_by_entry(server):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    docs = {"a.md": "A", "pay.md": Link("../pay.md"), "theme": SUBMODULE, "film.mp4": pointer}
    server.commit({f"docs/{name}": one for name, one in docs.items()} | {"site": Link("docs")})
    assert fetch(server.url, folder="docs") == {
        "a.md": b"A",
        "pay.md": "It is a symbolic link.",
        "theme": "It is a submodule. Import that repository by itself.",
        "film.mp4": "It is kept in Git LFS. Import a local checkout to get it.",
    }
    assert failure(server.url, folder="site") == "site: It is a symbolic link."


def test_says_what_is_missing(server):
    assert failure(server.url) == "The repository is empty."
    server.commit({"a.md": "A"})
    for branch in ("next", f"echo-{TOKEN}", "<b>"):
        server.commit({"a.md": "A"}, branch)
    assert failure(server.url, branch="mian", token=TOKEN) == (
        "The repository has no branch or tag “mian”. Its branches include: main, next."
    )
    assert failure(server.url, folder="a.md/b") == "The repository has no folder “a.md/b”."
    assert "has no such repository. If it is private" in failure(f"{server.url}-2")


@pytest.mark.parametrize(
    ("status", "content_type", "reason"),
    [
        ("200 OK", "text/html", "does not answer like a git server"),
        ("200 OK", "application/x-git-upload-pack-advertisement", "not answer like a git server"),
        ("429 Too Many Requests", "text/plain", "is limiting requests"),
        ("503 Service Unavailable", "text/plain", "answered with HTTP status 503"),
    ],
)
def test_a_failure_never_quotes_the_server(server, status, content_type, reason):
    server.answer(status, f"<p>{TOKEN}</p>".encode(), Content_Type=content_type)
    message = failure(server.url, token=TOKEN)
    assert reason in message
    assert TOKEN not in message


def test_a_token_with_or_without_a_name(server):
    server.commit({"a.md": "A"})
    server.login = f"x-access-token:{TOKEN}"
    assert "asks for a token" in failure(server.url)
    assert "refused the token" in failure(server.url, token="wrong")
    assert fetch(server.url, token=TOKEN) == {"a.md": b"A"}
    server.login = f"olive:{TOKEN}"
    assert fetch(server.url, token=f"olive:{TOKEN}") == {"a.md": b"A"}


def test_a_redirect_to_another_host_is_followed_without_the_token(server, other_server):
    other_server.commit({"a.md": "A"})
    server.move_to(other_server)
    assert fetch(server.url, token=TOKEN) == {"a.md": b"A"}
    other_server.login = f"x-access-token:{TOKEN}"
    assert f"has moved to {other_server.host}" in failure(server.url, token=TOKEN)
    assert server.requests[0].authorization
    assert {request.authorization for request in other_server.requests} == {None}


def test_a_redirect_is_held_to_the_allowed_hosts(server, other_server, settings):
    settings.HUB_GIT_ALLOWED_HOSTS = [server.host]
    server.move_to(other_server)
    assert "redirects to an address that is not allowed" in failure(server.url)
    assert "HUB_GIT_ALLOWED_HOSTS" in failure(other_server.url)
    assert other_server.requests == []
    server.move_to(server)
    assert "redirects without end" in failure(server.url)


def test_a_name_that_resolves_to_a_private_address_is_refused(server, monkeypatch):
    port = server.http.server_port
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: [(2, 1, 6, "", ("127.0.0.1", port))])
    assert "is on a private network" in failure(f"https://git.invalid:{port}/acme/handbook")


def test_https_needs_a_certificate_that_is_trusted(https, monkeypatch):
    https.commit({"a.md": "A"})
    with monkeypatch.context() as without:
        without.delenv("SSL_CERT_FILE")
        assert "is not trusted" in failure(https.url, token=TOKEN)
    assert https.requests == []
    assert fetch(https.url) == {"a.md": b"A"}


def test_a_redirect_never_leaves_https(https, other_server):
    https.move_to(other_server)
    assert "from HTTPS to plain HTTP" in failure(https.url)
    assert other_server.requests == []


@pytest.mark.parametrize(
    ("setting", "limit", "files", "reason"),
    [
        (
            "HUB_MAX_UPLOAD",
            2**17,
            {"noise": random.Random(1).randbytes(2**18)},
            "is larger than the limit of 0.125 MB (HUB_MAX_UPLOAD_MB)",
        ),
        (
            "HUB_MAX_UPLOAD",
            2**17,
            {"zeros": bytes(2**18)},
            "has a file over the limit of 0.125 MB (HUB_MAX_UPLOAD_MB)",
        ),
        (
            "HUB_MAX_UNPACKED",
            2**17,
            {"zeros": bytes(2**18)},
            "unpacks to more than the limit of 0.125 MB (HUB_MAX_UNPACKED_MB)",
        ),
        (
            "HUB_MAX_UNPACKED",
            2**17,
            dict.fromkeys("abc", bytes(2**16)),
            "unpacks to more than the limit of 0.125 MB (HUB_MAX_UNPACKED_MB)",
        ),
        (
            "HUB_MAX_FILES",
            2,
            {name: name for name in "abc"},
            "has more files than the limit of 2 (HUB_MAX_FILES)",
        ),
    ],
    ids=["pack", "file", "unpacked", "copies", "files"],
)
def test_a_limit_is_named(server, settings, setting, limit, files, reason):
    server.commit(files)
    setattr(settings, setting, limit)
    assert failure(server.url) == f"The repository {reason}."


def test_a_folder_that_is_named_a_billion_times_is_refused(server, settings):
    settings.HUB_MAX_FILES = 100
    server.repo.object_store.add_object(tree := Tree())
    for _level in range(9):
        below, tree = tree, Tree()
        for digit in range(10):
            tree.add(b"%d" % digit, stat.S_IFDIR, below.id)
        server.repo.object_store.add_object(tree)
    server.commit_tree(tree.id)
    assert "HUB_MAX_FILES" in failure(server.url)


def test_a_server_that_stalls_is_given_up(server, settings):
    settings.HUB_GIT_TIMEOUT, over = 0.1, threading.Event()

    def stall(environ, start):
        start("200 OK", [("Content-Type", "application/x-git-upload-pack-advertisement")])
        yield b"001e# service=git-upload-pack\n0000"
        over.wait()

    server.instead = stall
    assert "limit of 0.1 seconds (HUB_GIT_TIMEOUT)" in failure(server.url)
    over.set()
