"""A git server on loopback, with one repository that a test commits to."""

import base64
import ssl
import stat
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from socketserver import ThreadingMixIn
from typing import NamedTuple
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from dulwich.index import commit_tree
from dulwich.objects import S_IFGITLINK, Blob, Commit, Tag
from dulwich.repo import MemoryRepo
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain

from tests.servers import in_background

PATH = "/acme/handbook"


class Link(NamedTuple):
    target: str


SUBMODULE = object()


class Request(NamedTuple):
    method: str
    path: str
    authorization: str | None


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, request, client_address):
        """The hub hangs up on a repository that is too large."""


class _Handler(WSGIRequestHandler):
    def log_message(self, *args):
        pass


class GitServer:
    def __init__(self, tls):
        self.repo = MemoryRepo()
        self.repo.refs.set_symbolic_ref(b"HEAD", b"refs/heads/main")
        self.requests = []
        self.login = None  # "name:password", for a private repository
        self.instead = None  # a WSGI application that answers in git's place
        self._git = make_wsgi_chain(DictBackend({PATH: self.repo, f"{PATH}.git": self.repo}))
        self.http = _Server(("127.0.0.1", 0), _Handler)
        self.http.set_app(self._answer)
        if tls:
            self.http.socket = tls.wrap_socket(self.http.socket, server_side=True)
        self.host = f"127.0.0.1:{self.http.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}{PATH}"

    @property
    def packs_sent(self):
        return sum(request.method == "POST" for request in self.requests)

    def _answer(self, environ, start):
        given = environ.get("HTTP_AUTHORIZATION")
        self.requests.append(Request(environ["REQUEST_METHOD"], environ["PATH_INFO"], given))
        if self.instead:
            return self.instead(environ, start)
        if self.login and given != f"Basic {base64.b64encode(self.login.encode()).decode()}":
            start("401 Unauthorized", [])
            return [f"Not with {given}".encode()]
        return self._git(environ, start)

    def answer(self, status, body=b"", **headers):
        def application(environ, start):
            start(status, [(name.replace("_", "-"), value) for name, value in headers.items()])
            return [body]

        self.instead = application

    def move_to(self, other):
        def application(environ, start):
            place = f"{other.url}{environ['PATH_INFO'].removeprefix(PATH)}"
            start("301 Moved Permanently", [("Location", f"{place}?{environ['QUERY_STRING']}")])
            return []

        self.instead = application

    def _entry(self, path, content):
        path = path.encode() if isinstance(path, str) else path
        if content is SUBMODULE:
            return path, b"1" * 40, S_IFGITLINK
        mode = stat.S_IFLNK if isinstance(content, Link) else stat.S_IFREG | 0o644
        content = content.target if isinstance(content, Link) else content
        blob = Blob.from_string(content.encode() if isinstance(content, str) else content)
        self.repo.object_store.add_object(blob)
        return path, blob.id, mode

    def commit(self, files, branch="main"):
        """With just these files. Returns its id."""
        entries = [self._entry(path, content) for path, content in files.items()]
        return self.commit_tree(commit_tree(self.repo.object_store, entries), branch)

    def commit_tree(self, tree, branch="main"):
        ref, commit = f"refs/heads/{branch}".encode(), Commit()
        commit.tree, commit.message = tree, b"Write"
        commit.parents = [self.repo.refs[ref]] if ref in self.repo.refs else []
        commit.author = commit.committer = b"Olive <olive@example.com>"
        commit.author_time = commit.commit_time = 1_700_000_000
        commit.author_timezone = commit.commit_timezone = 0
        self.repo.object_store.add_object(commit)
        self.repo.refs[ref] = commit.id
        return commit.id.decode()

    def tag(self, name, commit):
        tag = Tag()
        tag.name, tag.object, tag.message = name.encode(), (Commit, commit.encode()), b"Release"
        tag.tagger, tag.tag_time, tag.tag_timezone = b"Olive <olive@example.com>", 1_700_000_000, 0
        self.repo.object_store.add_object(tag)
        self.repo.refs[f"refs/tags/{name}".encode()] = tag.id


def certify(file):
    """A TLS context for loopback. Its certificate is left in `file`, for clients to trust."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Tests")
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    day, pem = timedelta(days=1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    return tls


@contextmanager
def git_server(settings, tls=None):
    """The hub is allowed to reach it."""
    server = GitServer(tls)
    settings.HUB_GIT_TIMEOUT = 60
    settings.HUB_GIT_ALLOWED_HOSTS = [*settings.HUB_GIT_ALLOWED_HOSTS, server.host]
    with in_background(server.http):
        yield server
