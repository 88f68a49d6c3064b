"""An SSH server on loopback, for the repository of a `GitServer`."""

import io
import logging
import shlex
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import paramiko
from dulwich.protocol import ReceivableProtocol
from dulwich.server import DictBackend, UploadPackHandler

from hub.sources.git.keys import make_key
from tests.servers import in_background
from tests.sources.serving import PATH

_QUIET = logging.getLogger(__name__)
_QUIET.disabled = True


def new_host_key():
    return paramiko.Ed25519Key.from_private_key(io.StringIO(make_key().private))


class _Session(BaseRequestHandler, paramiko.ServerInterface):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.server.connections += 1
        with paramiko.Transport(self.request) as transport:
            transport.set_log_channel(_QUIET.name)
            for key in self.server.host_keys:
                transport.add_server_key(key)
            transport.start_server(threading.Event(), self)
            transport.join()

    def get_allowed_auths(self, username):
        return "publickey"

    def check_auth_publickey(self, username, key):
        self.server.logins.append(username)
        known = any(key.get_base64() in line for line in self.server.authorized)
        return paramiko.AUTH_SUCCESSFUL if known else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, chanid):
        return paramiko.OPEN_SUCCEEDED

    def check_channel_exec_request(self, channel, command):
        self.server.commands.append(words := shlex.split(command.decode()))
        threading.Thread(target=self._run, args=[channel, words[1]], daemon=True).start()
        return True

    def _run(self, channel, path):
        with suppress(Exception):  # the hub hangs up when it has seen enough
            if self.server.instead:
                self.server.instead(channel)
            elif f"/{path.lstrip('/')}".removesuffix(".git") != PATH:
                channel.sendall_stderr(b"ERROR: No such repository\n")
                channel.shutdown_write()
            else:
                talk = ReceivableProtocol(channel.recv, channel.sendall)
                UploadPackHandler(DictBackend({"/": self.server.repo}), ["/"], talk).handle()


class SshServer(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, repo):
        super().__init__(("127.0.0.1", 0), _Session)
        self.repo, self.host_keys = repo, [new_host_key()]
        self.authorized = []  # public keys
        self.instead = None  # a function of the channel, in git's place
        self.connections, self.logins, self.commands = 0, [], []
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"ssh://git@{self.host}{PATH}.git"


@contextmanager
def ssh_server(settings, repo):
    """The hub is allowed to reach it."""
    with in_background(SshServer(repo)) as server:
        settings.HUB_GIT_ALLOWED_HOSTS = [*settings.HUB_GIT_ALLOWED_HOSTS, server.host]
        yield server
